version: 1
device: amd-epyc-shared-memory-open-mpi-5.0.11
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 5.0.11"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 5.0.11"
  native: "OMPI_MCA_coll_ucc_enable=1 OMPI_MCA_coll_ucc_priority=100"
layouts:
  - nodes: 1
    ranks_per_node: 2
    parameters:
      window_packets: 16
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.82, interval: [1.7, 1.95]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.74, interval: [1.68, 1.8]}
      - {from: 1KiB, algorithm: "split_binary(segment=32KiB)", speedup: 1.46, interval: [1.41, 1.51], crossover: [512, 8MiB]}
      - {from: 256KiB, algorithm: shared_tree, speedup: 1.33, interval: [1.27, 1.4], crossover: [8, 8MiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.16, interval: [2.1, 2.21]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.61, interval: [2.56, 2.66]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.3, interval: [2.23, 2.38], crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.29, interval: [2.26, 2.32]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.83, interval: [1.79, 1.86]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.66, interval: [1.62, 1.71]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.55, interval: [1.52, 1.59]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 2.61, interval: [2.57, 2.66]}
