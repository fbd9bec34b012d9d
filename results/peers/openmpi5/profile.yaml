version: 1
device: amd-epyc-shared-memory-open-mpi-5.0.11
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 5.0.11"
measured:
  date: "2026-12-25"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 5.0.11"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.98}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.08}
      - {from: 18KiB, algorithm: scatter_ring, speedup: 1.76, crossover: [8KiB, 24KiB]}
      - {from: 128KiB, algorithm: "circulant(segment=128KiB)", speedup: 2, crossover: [32KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.14}
      - {from: 1152KiB, algorithm: "circulant(segment=128KiB)", speedup: 2.52, crossover: [8, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.88, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.02}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.14}
      - {from: 144KiB, algorithm: bine, speedup: 1.3, crossover: [32KiB, 2MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.93}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.02}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 4.19}
