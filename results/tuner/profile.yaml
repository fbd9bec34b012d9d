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
      - {from: 0, algorithm: dissemination, speedup: 1.62, interval: [1.51, 1.73]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.66, interval: [1.6, 1.71]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.94, interval: [1.87, 2.02]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.63, interval: [2.58, 2.69]}
      - {from: 60KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.31, interval: [2.17, 2.45], crossover: [32KiB, 128KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.75, interval: [1.7, 1.8]}
    allgatherv:
      - {from: 0, algorithm: shared_direct, speedup: 1.45, interval: [1.41, 1.49]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.71, interval: [1.67, 1.75]}
    alltoallv:
      - {from: 0, algorithm: scattered, speedup: 1.39, interval: [1.33, 1.45]}
    alltoallw:
      - {from: 0, algorithm: scattered, speedup: 1.38, interval: [1.35, 1.41]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.68, interval: [1.63, 1.72]}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.48, interval: [1.43, 1.52]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.6, interval: [1.54, 1.65]}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 1.4, interval: [1.35, 1.44]}
    reduce_scatter:
      - {from: 0, algorithm: linear, speedup: 2.26, interval: [2.18, 2.34]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.62, interval: [3.51, 3.73]}
    scan:
      - {from: 0, algorithm: recursive_doubling, speedup: 1.88, interval: [1.82, 1.94]}
    exscan:
      - {from: 0, algorithm: recursive_doubling, speedup: 1.61, interval: [1.55, 1.66]}
