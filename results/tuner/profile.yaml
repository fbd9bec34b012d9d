version: 1
device: amd-epyc-shared-memory-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-29"
  command: "collsel tune -o default"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.96}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.75}
      - {from: 1664, algorithm: scatter_ring, speedup: 2.83, crossover: [1280, 2KiB]}
      - {from: 4608KiB, algorithm: "circulant(segment=128KiB)", speedup: 2.58, crossover: [512KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=32KiB)", speedup: 1.74}
      - {from: 2816, algorithm: "binomial(segment=32KiB)", speedup: 2.55, crossover: [2KiB, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.15}
      - {from: 56KiB, algorithm: rabenseifner, speedup: 2.59, crossover: [52KiB, 56KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.04}
    allgatherv:
      - {from: 0, algorithm: bruck, speedup: 1.69}
      - {from: 176, algorithm: gather_bcast, speedup: 1.22, crossover: [160, 176]}
      - {from: 576, algorithm: bruck, speedup: 1.98, crossover: [512, 576]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.28}
      - {from: 8KiB, algorithm: bine, speedup: 1.69, crossover: [2KiB, 512KiB]}
    alltoallv:
      - {from: 0, algorithm: pairwise, speedup: 1.77}
    alltoallw:
      - {from: 0, algorithm: pairwise, speedup: 2.03}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.94}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.8}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.06}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 2.06}
    reduce_scatter:
      - {from: 0, algorithm: butterfly, speedup: 1.9}
      - {from: 256, algorithm: reduce_then_scatter, speedup: 1.17, crossover: [192, 512]}
      - {from: 576, algorithm: butterfly, speedup: 2.86, crossover: [512, 576]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.75}
    scan:
      - {from: 0, algorithm: "recursive_doubling(segment=64KiB)", speedup: 2.47}
      - {from: 2560KiB, algorithm: "chain(segment=32KiB)", speedup: 3.82, crossover: [2MiB, 4MiB]}
    exscan:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.35}
