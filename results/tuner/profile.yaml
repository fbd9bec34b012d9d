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
      - {from: 0, algorithm: dissemination, speedup: 1.45, interval: [1.38, 1.53]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.55, interval: [1.51, 1.59]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 1.7, interval: [1.65, 1.74]}
      - {from: 8MiB, algorithm: "binomial(segment=32KiB)", speedup: 2.79, interval: [2.17, 3.59], crossover: [2MiB, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.72, interval: [2.68, 2.76]}
      - {from: 104KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 3.79, interval: [3.66, 3.92], crossover: [96KiB, 104KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.81, interval: [1.78, 1.84]}
    allgatherv:
      - {from: 0, algorithm: shared_direct, speedup: 1.61, interval: [1.56, 1.66]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.62, interval: [1.59, 1.65]}
    alltoallv:
      - {from: 0, algorithm: "scattered(window=16,fragment=8KiB)", speedup: 1.44, interval: [1.42, 1.46]}
      - {from: 52KiB, algorithm: pairwise, speedup: 1.23, interval: [1.13, 1.34], crossover: [48KiB, 64KiB]}
    alltoallw:
      - {from: 0, algorithm: "scattered(window=16,fragment=8KiB)", speedup: 1.7, interval: [1.67, 1.73]}
      - {from: 52KiB, algorithm: pairwise, speedup: 1.26, interval: [1.22, 1.3], crossover: [48KiB, 64KiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.61, interval: [1.55, 1.66]}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.46, interval: [1.41, 1.52]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.6, interval: [1.56, 1.63]}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 1.47, interval: [1.43, 1.51]}
    reduce_scatter:
      - {from: 0, algorithm: linear, speedup: 2.61, interval: [2.53, 2.69]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.78, interval: [3.63, 3.94]}
    scan:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.39, interval: [2.33, 2.45]}
    exscan:
      - {from: 0, algorithm: recursive_doubling, speedup: 1.56, interval: [1.53, 1.6]}
