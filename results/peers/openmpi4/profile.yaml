version: 1
device: amd-epyc-shared-memory-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.52}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.72}
      - {from: 2KiB, algorithm: "split_binary(segment=32KiB)", speedup: 3.19, crossover: [1KiB, 4KiB]}
      - {from: 576KiB, algorithm: "binomial(segment=32KiB)", speedup: 2.92, crossover: [32KiB, 1MiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.26}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.09}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 2.58, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.96}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 1.84}
      - {from: 16, algorithm: pairwise, speedup: 2.21, crossover: [8, 8KiB]}
      - {from: 64KiB, algorithm: bine, speedup: 1.62, crossover: [8KiB, 512KiB]}
      - {from: 1MiB, algorithm: pairwise, speedup: 1.5, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.93}
      - {from: 64KiB, algorithm: handshake, speedup: 1.99, crossover: [32KiB, 128KiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.38}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.63}
