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
      - {from: 0, algorithm: dissemination, speedup: 2.17}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.86}
      - {from: 2304, algorithm: scatter_ring, speedup: 1.36, crossover: [2KiB, 2560]}
      - {from: 4608, algorithm: binomial, speedup: 1.4, crossover: [4KiB, 4608]}
      - {from: 11KiB, algorithm: scatter_ring, speedup: 1.15, crossover: [9KiB, 14KiB]}
      - {from: 88KiB, algorithm: native, crossover: [64KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=32KiB)", speedup: 2.47}
      - {from: 24KiB, algorithm: "double_tree(segment=32KiB)", speedup: 2.08, crossover: [8KiB, 32KiB]}
      - {from: 640KiB, algorithm: "circulant(segment=128KiB)", speedup: 2.02, crossover: [32KiB, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 1.95}
      - {from: 32KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.94, crossover: [24KiB, 128KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.72}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 3.29}
      - {from: 256KiB, algorithm: bine, speedup: 1.52, crossover: [128KiB, 512KiB]}
      - {from: 896KiB, algorithm: pairwise, speedup: 1.49, crossover: [768KiB, 2MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.54}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.81}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.65}
