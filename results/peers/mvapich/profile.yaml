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
      - {from: 0, algorithm: dissemination, speedup: 3.25, interval: [2.85, 3.7]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.42, interval: [2.23, 2.64]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.51, interval: [3.3, 3.74]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.74, interval: [2.65, 2.83]}
      - {from: 160KiB, algorithm: rabenseifner, speedup: 3.28, interval: [3.2, 3.36], crossover: [144KiB, 176KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.4, interval: [2.35, 2.44]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.96, interval: [1.9, 2.02]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.88, interval: [1.85, 1.92]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.29, interval: [2.2, 2.39]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 2.74, interval: [2.67, 2.8]}
