version: 1
device: amd-epyc-shared-memory-intel-r-mpi-library-2021.17
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Intel(R) MPI Library 2021.17"
measured:
  date: "2026-12-25"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Intel(R) MPI Library 2021.17"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.45}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.3}
      - {from: 14KiB, algorithm: scatter_ring, speedup: 1.55, crossover: [8KiB, 32KiB]}
      - {from: 1MiB, algorithm: native, crossover: [960KiB, 1MiB]}
      - {from: 1152KiB, algorithm: binomial, speedup: 1.82, crossover: [1MiB, 1152KiB]}
    reduce:
      - {from: 0, algorithm: rabenseifner, speedup: 2.82}
      - {from: 16, algorithm: "binomial(segment=32KiB)", speedup: 2.15, crossover: [8, 16]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.22}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 1.27, crossover: [32KiB, 36KiB]}
      - {from: 72KiB, algorithm: recursive_doubling, speedup: 1.33, crossover: [64KiB, 72KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.7}
      - {from: 4MiB, algorithm: native, crossover: [3840KiB, 8MiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.44}
      - {from: 224KiB, algorithm: bine, speedup: 1.54, crossover: [16KiB, 2MiB]}
      - {from: 4MiB, algorithm: native, crossover: [3584KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.93}
      - {from: 4608KiB, algorithm: native, crossover: [4MiB, 4608KiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.18}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 2.51}
