version: 1
device: amd-epyc-shared-memory-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.32}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.5}
      - {from: 32KiB, algorithm: "double_tree(segment=32KiB)", speedup: 2.76, crossover: [16KiB, 256KiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.1}
      - {from: 512KiB, algorithm: "circulant(segment=128KiB)", speedup: 2.45, crossover: [256KiB, 4MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.09}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.62, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.92}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 2.01}
      - {from: 960KiB, algorithm: pairwise, speedup: 1.34, crossover: [512KiB, 2MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.01}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.25}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.61}
