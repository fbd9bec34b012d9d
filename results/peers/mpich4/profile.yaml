version: 1
device: amd-epyc-shared-memory-mpich-4.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 4.0.2"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 4.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 5.29}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.53}
      - {from: 3KiB, algorithm: "scatter_ring(fragment=8KiB)", speedup: 1.51, crossover: [2KiB, 4KiB]}
      - {from: 128KiB, algorithm: "double_tree(segment=32KiB)", speedup: 2.15, crossover: [112KiB, 512KiB]}
    reduce:
      - {from: 0, algorithm: "chain(segment=8KiB)", speedup: 2.94}
      - {from: 104KiB, algorithm: "binomial(segment=32KiB)", speedup: 3.14, crossover: [32KiB, 256KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.46}
      - {from: 28KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 3.14, crossover: [16KiB, 128KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.29}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 2.86}
      - {from: 16, algorithm: pairwise, speedup: 2.9, crossover: [8, 16]}
      - {from: 160KiB, algorithm: bine, speedup: 1.55, crossover: [128KiB, 224KiB]}
      - {from: 3584KiB, algorithm: pairwise, speedup: 1.29, crossover: [3MiB, 4MiB]}
    gather:
      - {from: 0, algorithm: "linear(fragment=8KiB)", speedup: 2.21}
      - {from: 48KiB, algorithm: linear, speedup: 1.89, crossover: [32KiB, 64KiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.06}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 2.73}
