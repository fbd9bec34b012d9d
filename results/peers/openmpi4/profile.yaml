version: 1
device: amd-epyc-shared-memory-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.48, interval: [1.39, 1.59]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.66, interval: [1.61, 1.71]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.62, interval: [1.54, 1.7]}
      - {from: 9KiB, algorithm: "circulant(segment=128KiB)", speedup: 2.36, interval: [2.25, 2.47], crossover: [8, 32KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.67, interval: [2.61, 2.74]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.47, interval: [2.22, 2.74], crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.72, interval: [1.69, 1.75]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.7, interval: [1.66, 1.73]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.69, interval: [1.65, 1.74]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.68, interval: [1.62, 1.74]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.51, interval: [3.44, 3.59]}
