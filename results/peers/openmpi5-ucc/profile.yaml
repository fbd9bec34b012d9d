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
      - {from: 0, algorithm: dissemination, speedup: 2.27}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 3.05}
      - {from: 2304, algorithm: scatter_ring, speedup: 2.06, crossover: [2KiB, 2304]}
      - {from: 4608, algorithm: binomial, speedup: 2.44, crossover: [4KiB, 4608]}
      - {from: 88KiB, algorithm: "double_tree(segment=32KiB)", speedup: 2.22, crossover: [16KiB, 2MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 3.35}
      - {from: 256, algorithm: "circulant(segment=32KiB)", speedup: 3.13, crossover: [240, 8KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.37}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 3.61, crossover: [32KiB, 36KiB]}
      - {from: 1MiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.24, crossover: [512KiB, 8MiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.89}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.31}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.35}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.38}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.45}
