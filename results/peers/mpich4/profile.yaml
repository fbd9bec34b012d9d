version: 1
device: amd-epyc-shared-memory-mpich-4.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 4.0.2"
measured:
  date: "2026-12-25"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 4.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 3.96}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.65}
      - {from: 18KiB, algorithm: scatter_ring, speedup: 1.99, crossover: [8KiB, 24KiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=128KiB)", speedup: 4.1}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.74}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.35}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.6}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.19}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.06}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.78}
