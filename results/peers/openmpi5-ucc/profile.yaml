version: 1
device: amd-epyc-shared-memory-open-mpi-5.0.11
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 5.0.11"
measured:
  date: "2026-12-25"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 5.0.11"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 3.15}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 3.26}
      - {from: 12KiB, algorithm: "split_binary(segment=32KiB)", speedup: 1.89, crossover: [8KiB, 16KiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 3.99}
      - {from: 576, algorithm: "circulant(segment=32KiB)", speedup: 3.16, crossover: [8, 8KiB]}
      - {from: 22KiB, algorithm: "double_tree(segment=32KiB)", speedup: 2.69, crossover: [8KiB, 32KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 4.18}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 2.1, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.79}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 3.62}
      - {from: 16, algorithm: pairwise, speedup: 2.49, crossover: [8, 32]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.45}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.1}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.72}
