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
      - {from: 0, algorithm: dissemination, speedup: 3.13, interval: [2.92, 3.36]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.22, interval: [2.02, 2.44]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.93, interval: [2.7, 3.18]}
      - {from: 22KiB, algorithm: "binomial(segment=32KiB)", speedup: 2.61, interval: [2.37, 2.87], crossover: [8, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.05, interval: [2.01, 2.08]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 1.79, interval: [1.71, 1.88], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.24, interval: [2.2, 2.27]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.2, interval: [2.16, 2.25]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.13, interval: [2.08, 2.19]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.22, interval: [2.14, 2.31]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.15, interval: [3.1, 3.19]}
