version: 1
device: amd-epyc-shared-memory-mpich-5.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 5.0.2"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 5.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    parameters:
      window_packets: 16
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.97, interval: [2.73, 3.25]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 3.39, interval: [2.91, 3.96]}
      - {from: 576KiB, algorithm: "binomial(copy=split)", speedup: 2.6, interval: [2.24, 3.02], crossover: [32KiB, 1MiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.61, interval: [3.26, 3.99]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.57, interval: [2.53, 2.61]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.43, interval: [2.37, 2.5], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 3.7, interval: [3.64, 3.77]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 4.31, interval: [4.23, 4.39]}
    gather:
      - {from: 0, algorithm: linear, speedup: 3.66, interval: [3.56, 3.77]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 4.45, interval: [4.21, 4.71]}
      - {from: 640KiB, algorithm: "linear(copy=split)", speedup: 1.85, interval: [1.66, 2.06], crossover: [512KiB, 832KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 4.81, interval: [4.69, 4.92]}
