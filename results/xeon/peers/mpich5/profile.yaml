version: 1
device: intel-xeon-processor-2.60ghz-shared-memory-mpich-5.0.2
match:
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  network: virtio_net
  mpi: "MPICH 5.0.2"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  mpi: "MPICH 5.0.2"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.88}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.62}
      - {from: 160KiB, algorithm: "binomial(copy=split)", speedup: 1.29, crossover: [128KiB, 256KiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.16}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.2}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.51, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 3.51}
      - {from: 1MiB, algorithm: "bruck(copy=split)", speedup: 1.09, crossover: [512KiB, 2MiB]}
      - {from: 3328KiB, algorithm: bruck, speedup: 1.22, crossover: [2560KiB, 4MiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 10}
      - {from: 288, algorithm: bine, speedup: 4.79, crossover: [64, 512]}
      - {from: 6KiB, algorithm: pairwise, speedup: 2.31, crossover: [512, 6KiB]}
      - {from: 416KiB, algorithm: native, crossover: [256KiB, 512KiB]}
      - {from: 2MiB, algorithm: pairwise, speedup: 1.05, crossover: [1536KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.92}
      - {from: 288KiB, algorithm: "handshake(copy=put)", speedup: 1.48, crossover: [256KiB, 416KiB]}
      - {from: 7680KiB, algorithm: linear, speedup: 1.6, crossover: [6656KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 3.19}
      - {from: 144KiB, algorithm: "linear(copy=get)", speedup: 1.55, crossover: [32KiB, 144KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.69}
