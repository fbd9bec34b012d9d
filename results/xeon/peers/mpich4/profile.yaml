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
parameters:
  streaming_bytes: unlimited
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 4.06}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.09}
      - {from: 144KiB, algorithm: "binomial(copy=split)", speedup: 1.6, crossover: [128KiB, 208KiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 3}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.62}
      - {from: 36KiB, algorithm: "rabenseifner(segment=512KiB)", speedup: 2.18, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.14}
      - {from: 960KiB, algorithm: "bruck(copy=split)", speedup: 1.08, crossover: [512KiB, 2MiB]}
      - {from: 2304KiB, algorithm: bruck, speedup: 1.2, crossover: [1MiB, 8MiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.51}
      - {from: 256KiB, algorithm: native, crossover: [240KiB, 512KiB]}
      - {from: 576KiB, algorithm: "pairwise(copy=put)", speedup: 1.1, crossover: [256KiB, 576KiB]}
      - {from: 2MiB, algorithm: pairwise, speedup: 1.13, crossover: [1536KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.98}
      - {from: 416KiB, algorithm: "linear(copy=put)", speedup: 1.74, crossover: [352KiB, 448KiB]}
      - {from: 8MiB, algorithm: linear, speedup: 1.63, crossover: [7680KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.17}
      - {from: 32KiB, algorithm: "linear(copy=get)", speedup: 1.53, crossover: [24KiB, 64KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 2.75}
