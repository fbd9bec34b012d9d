version: 1
device: amd-epyc-shared-memory-intel-r-mpi-library-2021.17
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Intel(R) MPI Library 2021.17"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Intel(R) MPI Library 2021.17"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.81, interval: [1.62, 2.02]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.55, interval: [1.51, 1.6]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.84, interval: [1.76, 1.93]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.03, interval: [1.98, 2.08]}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 1.3, interval: [1.25, 1.35], crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.78, interval: [1.74, 1.81]}
      - {from: 72KiB, algorithm: native, crossover: [64KiB, 72KiB]}
      - {from: 448KiB, algorithm: direct, speedup: 1.29, interval: [1.24, 1.34], crossover: [416KiB, 512KiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.82, interval: [2.74, 2.9]}
      - {from: 128KiB, algorithm: native, crossover: [32KiB, 8MiB]}
      - {from: 256KiB, algorithm: pairwise, speedup: 1.23, interval: [1.19, 1.27], crossover: [8, 512KiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.03, interval: [1.94, 2.12]}
      - {from: 32KiB, algorithm: native, crossover: [8KiB, 8MiB]}
      - {from: 256KiB, algorithm: linear, speedup: 1.26, interval: [1.21, 1.3], crossover: [8, 512KiB]}
      - {from: 6656KiB, algorithm: native, crossover: [5MiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.9, interval: [1.86, 1.95]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 2.3, interval: [2.24, 2.35]}
