version: 1
device: amd-epyc-shared-memory-mpich-5.0.2
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "MPICH 5.0.2"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "MPICH 5.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.32}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.7}
      - {from: 13KiB, algorithm: scatter_ring, speedup: 1.17, crossover: [8KiB, 16KiB]}
      - {from: 64KiB, algorithm: native, crossover: [56KiB, 512KiB]}
      - {from: 576KiB, algorithm: binomial, speedup: 1.09, crossover: [128KiB, 576KiB]}
      - {from: 4MiB, algorithm: native, crossover: [3MiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.31}
      - {from: 26KiB, algorithm: rabenseifner, speedup: 1.76, crossover: [16KiB, 32KiB]}
      - {from: 48KiB, algorithm: binomial, speedup: 1.61, crossover: [36KiB, 64KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.01}
      - {from: 26KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.06, crossover: [16KiB, 32KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 5.18}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 5.81}
    gather:
      - {from: 0, algorithm: linear, speedup: 4.39}
    scatter:
      - {from: 0, algorithm: linear, speedup: 4.93}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 5.57}
