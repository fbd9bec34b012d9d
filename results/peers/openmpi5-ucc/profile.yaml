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
      - {from: 0, algorithm: dissemination, speedup: 2.57, interval: [2.35, 2.82]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.29, interval: [2.2, 2.38]}
      - {from: 2304, algorithm: scatter_ring, speedup: 2.64, interval: [2.55, 2.73], crossover: [2KiB, 2560]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.92, interval: [2.87, 2.99]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.41, interval: [3.27, 3.55]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.03, interval: [1.98, 2.09], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.55, interval: [2.51, 2.6]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.33, interval: [2.29, 2.37]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.28, interval: [2.22, 2.33]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.14, interval: [2.08, 2.19]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.51, interval: [3.41, 3.61]}
