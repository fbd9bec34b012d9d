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
      - {from: 0, algorithm: dissemination, speedup: 3.34}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.12}
      - {from: 2304, algorithm: scatter_ring, speedup: 2.25, crossover: [512, 2304]}
      - {from: 4608, algorithm: binomial, speedup: 1.79, crossover: [4KiB, 4608]}
      - {from: 12KiB, algorithm: scatter_ring, speedup: 2.91, crossover: [8KiB, 32KiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 3.66}
      - {from: 288, algorithm: "circulant(segment=32KiB)", speedup: 3.58, crossover: [8, 2KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.72}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 3.13, crossover: [16KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.3}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 3.24}
      - {from: 16, algorithm: pairwise, speedup: 3.42, crossover: [8, 128]}
      - {from: 144KiB, algorithm: bine, speedup: 1.37, crossover: [32KiB, 512KiB]}
      - {from: 832KiB, algorithm: pairwise, speedup: 1.41, crossover: [512KiB, 2MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.14}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.99}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.28}
