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
      - {from: 0, algorithm: dissemination, speedup: 1.42, interval: [1.3, 1.55]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.99, interval: [1.94, 2.04]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.11, interval: [2.06, 2.17]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.65, interval: [2.58, 2.71]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.5, interval: [2.42, 2.58], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.89, interval: [1.86, 1.92]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.84, interval: [1.8, 1.88]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.92, interval: [1.88, 1.95]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.87, interval: [1.82, 1.92]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.51, interval: [3.44, 3.58]}
