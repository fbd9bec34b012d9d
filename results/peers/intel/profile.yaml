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
      - {from: 0, algorithm: dissemination, speedup: 1.77, interval: [1.63, 1.91]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.65, interval: [1.61, 1.68]}
      - {from: 4MiB, algorithm: inherit}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.97, interval: [1.92, 2.02]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.07, interval: [2.03, 2.11]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.22, interval: [1.15, 1.29], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.8, interval: [1.78, 1.83]}
      - {from: 96KiB, algorithm: native, crossover: [88KiB, 96KiB]}
      - {from: 512KiB, algorithm: direct, speedup: 1.34, interval: [1.28, 1.42], crossover: [480KiB, 512KiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.53, interval: [2.48, 2.58]}
      - {from: 128KiB, algorithm: native, crossover: [120KiB, 128KiB]}
      - {from: 384KiB, algorithm: bine, speedup: 1.31, interval: [1.2, 1.43], crossover: [288KiB, 512KiB]}
      - {from: 4MiB, algorithm: inherit}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.68, interval: [1.65, 1.71]}
      - {from: 3MiB, algorithm: native, crossover: [1920KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.99, interval: [1.94, 2.04]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 2.31, interval: [2.26, 2.36]}
