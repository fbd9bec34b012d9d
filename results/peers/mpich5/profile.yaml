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
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.69, interval: [2.53, 2.86]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 4.35, interval: [3.95, 4.78]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3.76, interval: [3.33, 4.23]}
      - {from: 36KiB, algorithm: "circulant(segment=128KiB)", speedup: 5.98, interval: [5.4, 6.63], crossover: [8, 128KiB]}
      - {from: 256KiB, algorithm: "binomial(segment=32KiB)", speedup: 5.34, interval: [4.68, 6.08], crossover: [64KiB, 2MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.7, interval: [2.65, 2.76]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 4.99, interval: [4.81, 5.16], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 3.92, interval: [3.86, 3.98]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 3.46, interval: [3.41, 3.51]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.5, interval: [2.45, 2.54]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 3.52, interval: [3.27, 3.8]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.94, interval: [3.87, 4.01]}
