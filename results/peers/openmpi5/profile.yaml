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
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.53, interval: [1.38, 1.7]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.03, interval: [1.97, 2.09]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.23, interval: [2.16, 2.29]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.79, interval: [2.73, 2.86]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.49, interval: [2.45, 2.54], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.94, interval: [1.91, 1.98]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.86, interval: [1.83, 1.9]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.88, interval: [1.84, 1.92]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.93, interval: [1.88, 1.98]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.69, interval: [3.53, 3.85]}
