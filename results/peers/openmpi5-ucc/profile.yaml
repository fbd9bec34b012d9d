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
      - {from: 0, algorithm: dissemination, speedup: 2.67}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.94}
      - {from: 2816, algorithm: "split_binary(segment=32KiB,fragment=8KiB)", speedup: 3.14, crossover: [2KiB, 3584]}
      - {from: 72KiB, algorithm: "circulant(segment=128KiB)", speedup: 2.25, crossover: [4KiB, 72KiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=32KiB,fragment=8KiB)", speedup: 3.57}
      - {from: 72KiB, algorithm: "circulant(segment=128KiB)", speedup: 2.73, crossover: [32KiB, 96KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.89}
      - {from: 32KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.36, crossover: [16KiB, 128KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.71}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 3.24}
      - {from: 16, algorithm: pairwise, speedup: 2.24, crossover: [8, 16]}
    gather:
      - {from: 0, algorithm: "linear(fragment=8KiB)", speedup: 3}
      - {from: 36KiB, algorithm: handshake, speedup: 1.81, crossover: [32KiB, 40KiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.33}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.72}
