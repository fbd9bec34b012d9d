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
      - {from: 0, algorithm: dissemination, speedup: 1.44}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.64}
      - {from: 3328, algorithm: scatter_ring, speedup: 2.39, crossover: [2KiB, 4KiB]}
      - {from: 3584KiB, algorithm: "circulant(segment=32KiB)", speedup: 2.46, crossover: [2MiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=32KiB)", speedup: 2.11}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.98}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.37, crossover: [16KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.85}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 1.64}
      - {from: 16, algorithm: pairwise, speedup: 1.84, crossover: [8, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.97}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.96}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.57}
