version: 1
device: amd-epyc-shared-memory-mpich-5.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 5.0.2"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 5.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.97, interval: [2.77, 3.17]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 5.14, interval: [3.7, 7.13]}
      - {from: 512, algorithm: "split_binary(segment=32KiB)", speedup: 4.22, interval: [2.35, 7.57], crossover: [480, 512]}
      - {from: 576, algorithm: shared_tree, speedup: 2.26, interval: [1.95, 2.63], crossover: [512, 576]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.9, interval: [3.46, 4.4]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.3, interval: [2.25, 2.34]}
      - {from: 40KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.73, interval: [1.68, 1.79], crossover: [32KiB, 52KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 3.81, interval: [3.75, 3.88]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 4.66, interval: [4.56, 4.76]}
    gather:
      - {from: 0, algorithm: linear, speedup: 4.08, interval: [4, 4.16]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 4.48, interval: [4.33, 4.63]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 4.98, interval: [4.89, 5.07]}
