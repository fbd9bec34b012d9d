version: 1
device: amd-epyc-shared-memory-intel-r-mpi-library-2021.17
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Intel(R) MPI Library 2021.17"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Intel(R) MPI Library 2021.17"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.71}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.24}
      - {from: 10KiB, algorithm: scatter_ring, speedup: 1.29, crossover: [8KiB, 11KiB]}
      - {from: 832KiB, algorithm: native, crossover: [768KiB, 832KiB]}
      - {from: 1152KiB, algorithm: "circulant(segment=128KiB)", speedup: 1.13, crossover: [1MiB, 1408KiB]}
    reduce:
      - {from: 0, algorithm: "chain(segment=8KiB,fragment=8KiB)", speedup: 1.74}
      - {from: 288KiB, algorithm: "circulant(segment=32KiB)", speedup: 1.38, crossover: [256KiB, 320KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.37}
      - {from: 32KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.36, crossover: [16KiB, 128KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.79}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 5.09}
      - {from: 16, algorithm: pairwise, speedup: 2.35, crossover: [8, 32]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.94}
      - {from: 64KiB, algorithm: native, crossover: [60KiB, 64KiB]}
      - {from: 80KiB, algorithm: linear, speedup: 1.35, crossover: [64KiB, 128KiB]}
      - {from: 7MiB, algorithm: native, crossover: [5632KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.27}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 2.76}
