version: 1
device: amd-epyc-shared-memory-mpich-5.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 5.0.2"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 5.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.22}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.88}
      - {from: 2304, algorithm: scatter_ring, speedup: 1.26, crossover: [2KiB, 2304]}
      - {from: 448KiB, algorithm: "circulant(segment=128KiB)", speedup: 1.1, crossover: [32KiB, 4MiB]}
      - {from: 8MiB, algorithm: native, crossover: [7680KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.15}
      - {from: 1MiB, algorithm: "binomial(segment=32KiB)", speedup: 1.86, crossover: [512KiB, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 1.85}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.89, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 4.94}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 5.44}
    gather:
      - {from: 0, algorithm: linear, speedup: 4.77}
    scatter:
      - {from: 0, algorithm: linear, speedup: 4.97}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 5.23}
