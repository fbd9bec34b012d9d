version: 1
device: amd-epyc-shared-memory-mvapich-4.1
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MVAPICH 4.1"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MVAPICH 4.1"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.36}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.01}
      - {from: 3584, algorithm: "scatter_ring(fragment=8KiB)", speedup: 1.27, crossover: [3328, 3840]}
      - {from: 16KiB, algorithm: native, crossover: [8KiB, 128KiB]}
    reduce:
      - {from: 0, algorithm: "chain(segment=8KiB)", speedup: 2.15}
      - {from: 64KiB, algorithm: "double_tree(segment=32KiB)", speedup: 1.79, crossover: [48KiB, 128KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.03}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 2.2, crossover: [16KiB, 36KiB]}
      - {from: 8MiB, algorithm: native, crossover: [4MiB, 8MiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.43}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.18}
    gather:
      - {from: 0, algorithm: "linear(fragment=8KiB)", speedup: 2.64}
      - {from: 44KiB, algorithm: linear, speedup: 1.86, crossover: [36KiB, 52KiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.19}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.18}
