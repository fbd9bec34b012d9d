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
    parameters:
      window_packets: 16
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.9, interval: [1.79, 2.01]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.63, interval: [1.59, 1.68]}
      - {from: 1MiB, algorithm: inherit}
      - {from: 8MiB, algorithm: shared_tree, speedup: 1.19, interval: [1.04, 1.37]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.95, interval: [1.87, 2.04]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.2, interval: [2.15, 2.24]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 1.3, interval: [1.25, 1.34], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.12, interval: [2.08, 2.17]}
      - {from: 128KiB, algorithm: native, crossover: [120KiB, 128KiB]}
      - {from: 352KiB, algorithm: direct, speedup: 1.28, interval: [1.21, 1.36], crossover: [208KiB, 512KiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.96, interval: [2.9, 3.02]}
      - {from: 64KiB, algorithm: inherit}
      - {from: 512KiB, algorithm: bine, speedup: 1.39, interval: [1.25, 1.54]}
      - {from: 2304KiB, algorithm: pairwise, speedup: 1.12, interval: [1.02, 1.22], crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.69, interval: [1.65, 1.73]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.73, interval: [1.66, 1.79]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 2.51, interval: [2.46, 2.56]}
