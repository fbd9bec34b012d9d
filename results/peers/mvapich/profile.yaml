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
      - {from: 0, algorithm: dissemination, speedup: 2.56, interval: [2.4, 2.73]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.37, interval: [2.17, 2.58]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.36, interval: [3.14, 3.59]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.21, interval: [2.16, 2.27]}
      - {from: 16KiB, algorithm: inherit}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.46, interval: [2.42, 2.51]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.36, interval: [2.31, 2.41]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.29, interval: [2.23, 2.35]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.62, interval: [2.53, 2.73]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.41, interval: [3.33, 3.48]}
