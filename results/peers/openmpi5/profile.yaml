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
      - {from: 0, algorithm: dissemination, speedup: 1.72, interval: [1.6, 1.84]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 1.67, interval: [1.62, 1.72]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.06, interval: [1.99, 2.13]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.73, interval: [2.66, 2.8]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.35, interval: [2.3, 2.41], crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.75, interval: [1.72, 1.78]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.72, interval: [1.68, 1.76]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.69, interval: [1.65, 1.73]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.68, interval: [1.64, 1.73]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.56, interval: [3.48, 3.65]}
