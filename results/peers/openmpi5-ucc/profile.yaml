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
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.42, interval: [1.35, 1.5]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.6, interval: [1.57, 1.64]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.08, interval: [2.02, 2.14]}
      - {from: 36KiB, algorithm: "chain(segment=128KiB)", speedup: 3.12, interval: [3, 3.24], crossover: [8, 128KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.59, interval: [2.54, 2.64]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 3.05, interval: [2.95, 3.16], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.53, interval: [2.49, 2.57]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.78, interval: [1.75, 1.8]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.65, interval: [1.62, 1.67]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.68, interval: [1.64, 1.71]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 2.57, interval: [2.53, 2.62]}
