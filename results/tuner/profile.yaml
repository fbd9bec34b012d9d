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
    parameters:
      string_move_bytes: unlimited
      window_packets: 16
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.76, interval: [1.65, 1.88]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.58, interval: [1.52, 1.64]}
      - {from: 192, algorithm: scatter_ring, speedup: 1.88, interval: [1.8, 1.97], crossover: [128, 320]}
      - {from: 1MiB, algorithm: shared_tree, speedup: 1.66, interval: [1.58, 1.75], crossover: [8KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.05, interval: [1.98, 2.13]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.38, interval: [2.32, 2.44]}
      - {from: 32KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.67, interval: [2.53, 2.81], crossover: [26KiB, 32KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.71, interval: [1.68, 1.74]}
    allgatherv:
      - {from: 0, algorithm: shared_direct, speedup: 1.44, interval: [1.42, 1.47]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.59, interval: [1.57, 1.62]}
    alltoallv:
      - {from: 0, algorithm: scattered, speedup: 1.28, interval: [1.24, 1.32]}
    alltoallw:
      - {from: 0, algorithm: scattered, speedup: 1.36, interval: [1.33, 1.38]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.7, interval: [1.65, 1.75]}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.43, interval: [1.39, 1.47]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.63, interval: [1.59, 1.67]}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 1.41, interval: [1.35, 1.47]}
    reduce_scatter:
      - {from: 0, algorithm: linear, speedup: 2.31, interval: [2.23, 2.4]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.33, interval: [3.19, 3.47]}
    scan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 2.24, interval: [2.19, 2.29]}
    exscan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 1.72, interval: [1.68, 1.76]}
