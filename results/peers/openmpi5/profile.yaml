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
      - {from: 0, algorithm: dissemination, speedup: 1.61, interval: [1.45, 1.79]}
    bcast:
      - {from: 0, algorithm: shared_tree, speedup: 2.02, interval: [1.98, 2.07]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.23, interval: [2.17, 2.29]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.84, interval: [2.78, 2.91]}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.71, interval: [2.65, 2.78], crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: direct, speedup: 1.97, interval: [1.94, 2]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.88, interval: [1.85, 1.92]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.88, interval: [1.84, 1.93]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.93, interval: [1.87, 1.98]}
    reduce_scatter_block:
      - {from: 0, algorithm: pairwise, speedup: 3.61, interval: [3.52, 3.71]}
