version: 1
device: amd-epyc-shared-memory-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-31"
  command: "collsel tune -o default"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.71, interval: [1.55, 1.88]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.88, interval: [1.84, 1.91]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.75, interval: [1.68, 1.83]}
      - {from: 512, algorithm: "circulant(segment=128KiB)", speedup: 2.33, interval: [2.28, 2.38], crossover: [480, 8KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.8, interval: [2.73, 2.86]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.57, interval: [2.51, 2.63], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.95, interval: [1.92, 1.99]}
    allgatherv:
      - {from: 0, algorithm: shared_direct, speedup: 1.73, interval: [1.71, 1.75]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.81, interval: [1.78, 1.85]}
    alltoallv:
      - {from: 0, algorithm: scattered, speedup: 1.57, interval: [1.55, 1.58]}
    alltoallw:
      - {from: 0, algorithm: scattered, speedup: 1.81, interval: [1.78, 1.84]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.83, interval: [1.8, 1.87]}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.66, interval: [1.63, 1.68]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.91, interval: [1.88, 1.94]}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 1.75, interval: [1.71, 1.79]}
    reduce_scatter:
      - {from: 0, algorithm: linear, speedup: 2.31, interval: [2.29, 2.34]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.41, interval: [3.34, 3.48]}
    scan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 2.24, interval: [2.21, 2.28]}
    exscan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 1.91, interval: [1.87, 1.96]}
