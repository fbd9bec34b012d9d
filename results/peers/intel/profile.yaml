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
      - {from: 0, algorithm: dissemination, speedup: 1.79, interval: [1.61, 1.98]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.8, interval: [1.71, 1.91]}
      - {from: 16KiB, algorithm: inherit}
      - {from: 128KiB, algorithm: "circulant(segment=32KiB)", speedup: 1.49, interval: [1.38, 1.59]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.82, interval: [1.73, 1.91]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2, interval: [1.94, 2.06]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.28, interval: [1.25, 1.31], crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.62, interval: [1.59, 1.66]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.05, interval: [2, 2.1]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.99, interval: [1.89, 2.11]}
      - {from: 16KiB, algorithm: inherit}
      - {from: 128KiB, algorithm: linear, speedup: 1.33, interval: [1.26, 1.4]}
      - {from: 4MiB, algorithm: inherit}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.84, interval: [1.77, 1.9]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 2.36, interval: [2.3, 2.42]}
