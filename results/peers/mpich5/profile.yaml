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
      - {from: 0, algorithm: dissemination, speedup: 2.45}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.88}
      - {from: 512, algorithm: native, crossover: [480, 512]}
      - {from: 576, algorithm: binomial, speedup: 1.41, crossover: [512, 576]}
      - {from: 3840, algorithm: scatter_ring, speedup: 1.17, crossover: [3328, 4KiB]}
      - {from: 14KiB, algorithm: native, crossover: [8KiB, 32KiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.85}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 1.85}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.7, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 4.55}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 4.37}
    gather:
      - {from: 0, algorithm: linear, speedup: 4.35}
    scatter:
      - {from: 0, algorithm: linear, speedup: 4.47}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 5.06}
