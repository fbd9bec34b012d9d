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
      - {from: 0, algorithm: dissemination, speedup: 3.89, interval: [3.67, 4.13]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.93, interval: [2.63, 3.27]}
      - {from: 4KiB, algorithm: "scatter_ring(fragment=8KiB)", speedup: 2.22, interval: [1.75, 2.81], crossover: [3840, 4KiB]}
      - {from: 36KiB, algorithm: shared_tree, speedup: 3.16, interval: [2.69, 3.72], crossover: [32KiB, 36KiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.21, interval: [3.09, 3.35]}
      - {from: 36KiB, algorithm: "circulant(segment=32KiB)", speedup: 4.78, interval: [4.39, 5.21], crossover: [8, 64KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 4.05, interval: [3.93, 4.17]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.58, interval: [2.51, 2.66], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.19, interval: [2.15, 2.24]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.48, interval: [2.41, 2.54]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.89, interval: [1.84, 1.94]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.06, interval: [1.96, 2.16]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.34, interval: [3.27, 3.41]}
