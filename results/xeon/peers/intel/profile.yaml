version: 1
device: intel-xeon-processor-2.60ghz-shared-memory-intel-r-mpi-library-2021.17
match:
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  network: virtio_net
  mpi: "Intel(R) MPI Library 2021.17"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  mpi: "Intel(R) MPI Library 2021.17"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.89}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.97}
      - {from: 112KiB, algorithm: "binomial(copy=split)", speedup: 1.32, crossover: [60KiB, 256KiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 1.73}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.29}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 1.35, crossover: [32KiB, 36KiB]}
      - {from: 2304KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 1.32, crossover: [64KiB, 2304KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.85}
      - {from: 112KiB, algorithm: native, crossover: [64KiB, 128KiB]}
      - {from: 144KiB, algorithm: bruck, speedup: 1.19, crossover: [128KiB, 192KiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.56}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.84}
      - {from: 240KiB, algorithm: "linear(copy=split)", speedup: 1.17, crossover: [128KiB, 512KiB]}
      - {from: 576KiB, algorithm: "linear(copy=put)", speedup: 1.2, crossover: [512KiB, 832KiB]}
      - {from: 7680KiB, algorithm: linear, speedup: 1.4, crossover: [6656KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.99}
      - {from: 72KiB, algorithm: "linear(copy=split)", speedup: 1.08, crossover: [64KiB, 72KiB]}
      - {from: 384KiB, algorithm: "linear(copy=get)", speedup: 1.33, crossover: [256KiB, 512KiB]}
      - {from: 1664KiB, algorithm: "linear(copy=split)", speedup: 1.67, crossover: [1536KiB, 1792KiB]}
      - {from: 3328KiB, algorithm: "linear(copy=get)", speedup: 1.08, crossover: [2560KiB, 3840KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 2.44}
