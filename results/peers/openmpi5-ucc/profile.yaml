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
      - {from: 0, algorithm: dissemination, speedup: 2.36, interval: [2.14, 2.61]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.44, interval: [2.36, 2.53]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3, interval: [2.91, 3.1]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.33, interval: [3.22, 3.45]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.99, interval: [1.94, 2.05], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.43, interval: [2.37, 2.49]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.31, interval: [2.27, 2.35]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.39, interval: [2.33, 2.46]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.2, interval: [2.14, 2.27]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.46, interval: [3.39, 3.52]}
