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
      - {from: 0, algorithm: dissemination, speedup: 1.52, interval: [1.45, 1.59]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.94, interval: [1.89, 1.98]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.17, interval: [2.12, 2.22]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.6, interval: [2.54, 2.66]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.31, interval: [2.24, 2.39], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.85, interval: [1.81, 1.88]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.76, interval: [1.73, 1.79]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.86, interval: [1.81, 1.9]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.9, interval: [1.85, 1.95]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.61, interval: [3.46, 3.78]}
