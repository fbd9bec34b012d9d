version: 1
device: intel-xeon-processor-2.60ghz-shared-memory-mpich-4.0.2
match:
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  network: virtio_net
  mpi: "MPICH 4.0.2"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  mpi: "MPICH 4.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 4.17}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.31}
      - {from: 240KiB, algorithm: "binomial(copy=split)", speedup: 1.66, crossover: [32KiB, 2MiB]}
    reduce:
      - {from: 0, algorithm: "chain(segment=128KiB)", speedup: 3.43}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.28}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.06}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 2.93}
      - {from: 384KiB, algorithm: "pairwise(copy=split)", speedup: 1.11, crossover: [256KiB, 2MiB]}
      - {from: 2304KiB, algorithm: pairwise, speedup: 1.12, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.14}
      - {from: 416KiB, algorithm: "handshake(copy=put)", speedup: 1.66, crossover: [352KiB, 512KiB]}
      - {from: 7680KiB, algorithm: linear, speedup: 1.57, crossover: [7MiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.14}
      - {from: 72KiB, algorithm: "linear(copy=split)", speedup: 1.52, crossover: [32KiB, 104KiB]}
      - {from: 416KiB, algorithm: "linear(copy=get)", speedup: 1.63, crossover: [256KiB, 480KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.2}
