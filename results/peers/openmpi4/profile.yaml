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
      - {from: 0, algorithm: dissemination, speedup: 1.64, interval: [1.52, 1.77]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.7, interval: [1.66, 1.75]}
      - {from: 1536, algorithm: "split_binary(segment=32KiB)", speedup: 1.78, interval: [1.62, 1.95], crossover: [1KiB, 2KiB]}
      - {from: 9KiB, algorithm: shared_tree, speedup: 1.09, interval: [1, 1.18], crossover: [2KiB, 30KiB]}
      - {from: 208KiB, algorithm: native, crossover: [176KiB, 256KiB]}
      - {from: 2560KiB, algorithm: shared_tree, speedup: 1.38, interval: [1.28, 1.47], crossover: [2MiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.75, interval: [1.7, 1.81]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.74, interval: [2.69, 2.79]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.29, interval: [2.21, 2.37], crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.71, interval: [1.68, 1.74]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.71, interval: [1.67, 1.75]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.58, interval: [1.53, 1.62]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.5, interval: [1.45, 1.55]}
      - {from: 288KiB, algorithm: "linear(copy=get)", speedup: 1.2, interval: [1.12, 1.29], crossover: [128KiB, 480KiB]}
      - {from: 4608KiB, algorithm: linear, speedup: 1.22, interval: [1.11, 1.35], crossover: [2304KiB, 8MiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.44, interval: [3.36, 3.53]}
