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
      - {from: 0, algorithm: dissemination, speedup: 1.93, interval: [1.79, 2.08]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.92, interval: [1.88, 1.97]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.07, interval: [2.03, 2.11]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.79, interval: [2.73, 2.86]}
      - {from: 160KiB, algorithm: rabenseifner, speedup: 2.52, interval: [2.43, 2.6], crossover: [32KiB, 512KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.92, interval: [1.88, 1.96]}
    allgatherv:
      - {from: 0, algorithm: shared_direct, speedup: 1.76, interval: [1.72, 1.8]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.79, interval: [1.76, 1.83]}
    alltoallv:
      - {from: 0, algorithm: scattered, speedup: 1.56, interval: [1.53, 1.58]}
    alltoallw:
      - {from: 0, algorithm: scattered, speedup: 1.76, interval: [1.72, 1.79]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.79, interval: [1.77, 1.82]}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.58, interval: [1.54, 1.63]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.84, interval: [1.81, 1.88]}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 1.65, interval: [1.58, 1.72]}
    reduce_scatter:
      - {from: 0, algorithm: linear, speedup: 2.25, interval: [2.21, 2.28]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.71, interval: [3.66, 3.77]}
    scan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 2.21, interval: [2.17, 2.25]}
    exscan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 1.89, interval: [1.85, 1.93]}
