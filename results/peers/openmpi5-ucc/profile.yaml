version: 1
device: amd-epyc-shared-memory-open-mpi-5.0.11
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 5.0.11"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 5.0.11"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.23}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 3.24}
      - {from: 2304, algorithm: scatter_ring, speedup: 2.09, crossover: [2KiB, 2304]}
      - {from: 112KiB, algorithm: "chain(segment=128KiB)", speedup: 2.19, crossover: [32KiB, 2MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.92}
      - {from: 22KiB, algorithm: "double_tree(segment=32KiB)", speedup: 2.58, crossover: [16KiB, 32KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.64}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 2.64, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.74}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.38}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.26}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.41}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.57}
