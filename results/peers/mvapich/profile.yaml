version: 1
device: amd-epyc-shared-memory-mvapich-4.1
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MVAPICH 4.1"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MVAPICH 4.1"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 3.02, interval: [2.86, 3.19]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.4, interval: [2.22, 2.6]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.19, interval: [2.98, 3.4]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.01, interval: [1.98, 2.05]}
      - {from: 96KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.63, interval: [1.59, 1.67], crossover: [32KiB, 512KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.15, interval: [2.12, 2.18]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.18, interval: [2.15, 2.2]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.25, interval: [2.2, 2.3]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.62, interval: [2.54, 2.7]}
      - {from: 3840KiB, algorithm: "linear(copy=split)", speedup: 1.76, interval: [1.47, 2.1], crossover: [2MiB, 8MiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.14, interval: [3.09, 3.19]}
