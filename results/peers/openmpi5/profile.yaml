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
      - {from: 0, algorithm: dissemination, speedup: 1.4}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.85}
      - {from: 2304, algorithm: scatter_ring, speedup: 6.91, crossover: [2KiB, 2304]}
      - {from: 4608, algorithm: binomial, speedup: 5.24, crossover: [4KiB, 4608]}
      - {from: 18KiB, algorithm: "split_binary(segment=32KiB)", speedup: 2.98, crossover: [8KiB, 24KiB]}
      - {from: 1MiB, algorithm: scatter_ring, speedup: 2.64, crossover: [512KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.39}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.07}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.56, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.99}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 1.66}
      - {from: 24, algorithm: pairwise, speedup: 1.99, crossover: [8, 32]}
      - {from: 1KiB, algorithm: bine, speedup: 2.16, crossover: [768, 512KiB]}
      - {from: 896KiB, algorithm: pairwise, speedup: 1.5, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.18}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.29}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 4.11}
