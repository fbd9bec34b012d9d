version: 1
device: amd-epyc-shared-memory-mpich-4.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 4.0.2"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 4.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    parameters:
      streaming_bytes: unlimited
      window_packets: 16
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 3.91, interval: [3.68, 4.16]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.59, interval: [2.33, 2.89]}
      - {from: 144KiB, algorithm: "circulant(segment=128KiB)", speedup: 1.99, interval: [1.38, 2.88], crossover: [8, 8MiB]}
      - {from: 640KiB, algorithm: "binomial(copy=split)", speedup: 2.29, interval: [1.91, 2.75], crossover: [512KiB, 768KiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.43, interval: [3.31, 3.56]}
      - {from: 2MiB, algorithm: inherit}
      - {from: 8MiB, algorithm: "double_tree(segment=32KiB)", speedup: 3.55, interval: [2.96, 4.26]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.77, interval: [3.67, 3.87]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.52, interval: [2.42, 2.63], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 2.18, interval: [2.14, 2.23]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.43, interval: [2.36, 2.5]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.2, interval: [2.13, 2.26]}
      - {from: 64KiB, algorithm: inherit}
      - {from: 256KiB, algorithm: linear, speedup: 1.59, interval: [1.5, 1.69]}
      - {from: 512KiB, algorithm: inherit}
      - {from: 2MiB, algorithm: "linear(copy=split)", speedup: 1.53, interval: [1.32, 1.77]}
      - {from: 3328KiB, algorithm: linear, speedup: 1.77, interval: [1.59, 1.97], crossover: [2MiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.06, interval: [1.94, 2.19]}
      - {from: 64KiB, algorithm: inherit}
      - {from: 512KiB, algorithm: "linear(copy=split)", speedup: 1.6, interval: [1.35, 1.9]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.38, interval: [3.3, 3.46]}
