version: 1
device: amd-epyc-shared-memory-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-25"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.93}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.15}
      - {from: 12KiB, algorithm: "split_binary(segment=32KiB)", speedup: 1.96, crossover: [8KiB, 16KiB]}
      - {from: 256KiB, algorithm: "chain(segment=128KiB)", speedup: 1.76, crossover: [32KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.09}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.87}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 3, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.97}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.93}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.98}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.99}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.88}
