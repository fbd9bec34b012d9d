version: 1
device: amd-epyc-shared-memory-mvapich-4.1
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MVAPICH 4.1"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MVAPICH 4.1"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.15}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.72}
      - {from: 13KiB, algorithm: scatter_ring, speedup: 1.12, crossover: [2KiB, 32KiB]}
      - {from: 4MiB, algorithm: native, crossover: [2MiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "chain(segment=128KiB)", speedup: 2.49}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 1.97}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.43, crossover: [16KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.52}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.51}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.85}
      - {from: 256KiB, algorithm: handshake, speedup: 1.85, crossover: [128KiB, 4MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.28}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.15}
