version: 1
device: amd-epyc-shared-memory-mvapich-4.1
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MVAPICH 4.1"
measured:
  date: "2026-12-25"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MVAPICH 4.1"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 3.77}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 3.16}
      - {from: 15KiB, algorithm: scatter_ring, speedup: 2.28, crossover: [12KiB, 32KiB]}
      - {from: 2304KiB, algorithm: binomial, speedup: 1.84, crossover: [512KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=32KiB)", speedup: 3.19}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.73}
      - {from: 36KiB, algorithm: "rabenseifner(segment=512KiB)", speedup: 3.37, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.86}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.25}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.22}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.63}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.31}
