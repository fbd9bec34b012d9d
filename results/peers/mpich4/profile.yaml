version: 1
device: amd-epyc-shared-memory-mpich-4.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 4.0.2"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 4.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 4.69}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.64}
      - {from: 18KiB, algorithm: scatter_ring, speedup: 2.23, crossover: [8KiB, 18KiB]}
      - {from: 2304KiB, algorithm: "binomial(segment=32KiB)", speedup: 2.77, crossover: [32KiB, 4MiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=128KiB)", speedup: 3.52}
      - {from: 288KiB, algorithm: "chain(segment=128KiB)", speedup: 5.66, crossover: [2KiB, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 4.56}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 3.53, crossover: [8KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.65}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 3.5}
      - {from: 4608, algorithm: bine, speedup: 2.73, crossover: [8, 32KiB]}
      - {from: 640KiB, algorithm: pairwise, speedup: 1.6, crossover: [32KiB, 4MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.24}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.42}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.34}
