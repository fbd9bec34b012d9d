version: 1
device: amd-epyc-shared-memory-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-25"
  command: "collsel tune -o default"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.89}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.21}
      - {from: 22KiB, algorithm: "double_tree(segment=32KiB)", speedup: 1.64, crossover: [16KiB, 2MiB]}
      - {from: 2304KiB, algorithm: "split_binary(segment=32KiB)", speedup: 1.34, crossover: [32KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.99}
      - {from: 72KiB, algorithm: binomial, speedup: 1.91, crossover: [8, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.98}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.79, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2}
    allgatherv:
      - {from: 0, algorithm: bruck, speedup: 1.67}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.72}
    alltoallv:
      - {from: 0, algorithm: pairwise, speedup: 1.68}
    alltoallw:
      - {from: 0, algorithm: pairwise, speedup: 1.84}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.93}
      - {from: 256KiB, algorithm: handshake, speedup: 1.46, crossover: [128KiB, 2MiB]}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.65}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.06}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 1.78}
    reduce_scatter:
      - {from: 0, algorithm: butterfly, speedup: 2.51}
      - {from: 512KiB, algorithm: "butterfly(fragment=8KiB)", speedup: 2.18, crossover: [480KiB, 512KiB]}
      - {from: 576KiB, algorithm: butterfly, speedup: 2.68, crossover: [512KiB, 576KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.66}
    scan:
      - {from: 0, algorithm: "chain(segment=256KiB)", speedup: 2.66}
    exscan:
      - {from: 0, algorithm: "chain(segment=256KiB)", speedup: 1.87}
