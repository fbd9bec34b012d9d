version: 1
device: amd-epyc-shared-memory-open-mpi-5.0.11
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 5.0.11"
measured:
  date: "2026-12-31"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 5.0.11"
layouts:
  - nodes: 1
    ranks_per_node: 2
    parameters:
      window_packets: 16
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.68, interval: [1.58, 1.79]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.55, interval: [1.5, 1.6]}
      - {from: 832KiB, algorithm: "scatter_ring(copy=split)", speedup: 1.48, interval: [1.4, 1.56], crossover: [512KiB, 1MiB]}
      - {from: 3840KiB, algorithm: shared_tree, speedup: 1.62, interval: [1.47, 1.79], crossover: [2MiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 1.93, interval: [1.86, 2]}
      - {from: 576KiB, algorithm: "circulant(segment=32KiB)", speedup: 2.4, interval: [2.29, 2.52], crossover: [8, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.84, interval: [2.78, 2.9]}
      - {from: 112KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.34, interval: [2.23, 2.44], crossover: [96KiB, 128KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.77, interval: [1.74, 1.8]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.71, interval: [1.67, 1.74]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.72, interval: [1.68, 1.76]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.59, interval: [1.54, 1.64]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.72, interval: [3.62, 3.82]}
