version: 1
device: amd-epyc-shared-memory-mpich-4.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 4.0.2"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 4.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 3.44, interval: [3.13, 3.79]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.95, interval: [2.73, 3.17]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.46, interval: [3.32, 3.61]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.67, interval: [3.57, 3.77]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.51, interval: [2.44, 2.58], crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.18, interval: [2.14, 2.22]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.51, interval: [2.46, 2.56]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.04, interval: [1.99, 2.1]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.15, interval: [2.07, 2.24]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.06, interval: [3, 3.11]}
