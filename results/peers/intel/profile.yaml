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
      - {from: 0, algorithm: dissemination, speedup: 1.81}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.61}
      - {from: 16KiB, algorithm: "split_binary(segment=32KiB)", speedup: 1.42, crossover: [8KiB, 256KiB]}
      - {from: 288KiB, algorithm: "circulant(segment=32KiB)", speedup: 1.39, crossover: [16KiB, 512KiB]}
      - {from: 1MiB, algorithm: native, crossover: [960KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=32KiB)", speedup: 1.94}
      - {from: 22KiB, algorithm: "double_tree(segment=32KiB)", speedup: 1.36, crossover: [8, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.32}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.2, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.13}
      - {from: 64KiB, algorithm: native, crossover: [60KiB, 256KiB]}
      - {from: 288KiB, algorithm: bruck, speedup: 1.43, crossover: [256KiB, 512KiB]}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 4.78}
      - {from: 16, algorithm: pairwise, speedup: 2.64, crossover: [8, 32]}
      - {from: 4MiB, algorithm: native, crossover: [2MiB, 4MiB]}
      - {from: 4608KiB, algorithm: pairwise, speedup: 1.27, crossover: [4MiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.53}
      - {from: 7MiB, algorithm: native, crossover: [5632KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.36}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 2.81}
