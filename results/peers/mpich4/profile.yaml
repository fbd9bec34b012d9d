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
    parameters:
      inline_bytes: 1KiB
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 3.7, interval: [3.35, 4.09]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.98, interval: [2.78, 3.2]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.28, interval: [3.16, 3.4]}
      - {from: 32KiB, algorithm: "circulant(segment=32KiB)", speedup: 4.45, interval: [4.09, 4.83], crossover: [2KiB, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 4.08, interval: [4, 4.17]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.74, interval: [2.67, 2.8], crossover: [30KiB, 128KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.21, interval: [2.17, 2.25]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.67, interval: [2.61, 2.73]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.09, interval: [2.04, 2.14]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.18, interval: [2.09, 2.27]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.5, interval: [3.46, 3.55]}
