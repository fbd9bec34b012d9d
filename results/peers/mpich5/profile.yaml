version: 1
device: amd-epyc-shared-memory-mpich-5.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 5.0.2"
measured:
  date: "2026-12-25"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 5.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 3.11}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.43}
      - {from: 13KiB, algorithm: scatter_ring, speedup: 2.03, crossover: [8KiB, 16KiB]}
      - {from: 576KiB, algorithm: binomial, speedup: 2.23, crossover: [32KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=128KiB)", speedup: 2.82}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.58}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 3.22, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 4.49}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 4.46}
    gather:
      - {from: 0, algorithm: linear, speedup: 3.76}
    scatter:
      - {from: 0, algorithm: linear, speedup: 4.18}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 5.01}
