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
      - {from: 0, algorithm: native}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.94}
      - {from: 3840, algorithm: scatter_ring, speedup: 1.48, crossover: [2KiB, 16KiB]}
      - {from: 64KiB, algorithm: native, crossover: [60KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 1.67}
      - {from: 36KiB, algorithm: "double_tree(segment=32KiB)", speedup: 1.09, crossover: [8, 36KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 1.94}
      - {from: 512, algorithm: native, crossover: [128, 512]}
      - {from: 576, algorithm: recursive_doubling, speedup: 1.57, crossover: [512, 2KiB]}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 1.16, crossover: [32KiB, 36KiB]}
      - {from: 256KiB, algorithm: native, crossover: [128KiB, 512KiB]}
      - {from: 1792KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.19, crossover: [1MiB, 4MiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.03}
      - {from: 512, algorithm: native, crossover: [480, 1KiB]}
      - {from: 1152, algorithm: bruck, speedup: 1.38, crossover: [1KiB, 1152]}
      - {from: 36KiB, algorithm: native, crossover: [32KiB, 36KiB]}
      - {from: 512KiB, algorithm: bruck, speedup: 1.42, crossover: [480KiB, 512KiB]}
      - {from: 7MiB, algorithm: native, crossover: [4MiB, 8MiB]}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 3.99}
      - {from: 40, algorithm: pairwise, speedup: 2.19, crossover: [8, 40]}
      - {from: 64KiB, algorithm: native, crossover: [60KiB, 256KiB]}
      - {from: 512KiB, algorithm: pairwise, speedup: 1.26, crossover: [480KiB, 512KiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.72}
      - {from: 22KiB, algorithm: native, crossover: [16KiB, 30KiB]}
      - {from: 512KiB, algorithm: linear, speedup: 1.27, crossover: [480KiB, 2MiB]}
      - {from: 6656KiB, algorithm: native, crossover: [5632KiB, 7680KiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.94}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 1.78}
