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
      - {from: 0, algorithm: dissemination, speedup: 3.56, interval: [3.22, 3.94]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.94, interval: [2.63, 3.3]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 4.06, interval: [3.7, 4.45]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.7, interval: [2.62, 2.78]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.98, interval: [2.91, 3.05], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 3.58, interval: [3.52, 3.64]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 3.81, interval: [3.75, 3.88]}
    gather:
      - {from: 0, algorithm: linear, speedup: 3.14, interval: [3.09, 3.2]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 3.57, interval: [3.45, 3.7]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 4.05, interval: [3.96, 4.13]}
