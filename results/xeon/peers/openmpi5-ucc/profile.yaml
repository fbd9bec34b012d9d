version: 1
device: intel-xeon-processor-2.60ghz-shared-memory-open-mpi-5.0.11
match:
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  network: virtio_net
  mpi: "Open MPI 5.0.11"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  mpi: "Open MPI 5.0.11"
parameters:
  streaming_bytes: unlimited
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.09}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.08}
      - {from: 192KiB, algorithm: "binomial(copy=split)", speedup: 1.48, crossover: [64KiB, 8MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.37}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.31}
      - {from: 36KiB, algorithm: "rabenseifner(segment=512KiB)", speedup: 1.89, crossover: [32KiB, 36KiB]}
      - {from: 1664KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 1.27, crossover: [1MiB, 8MiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.96}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 3.16}
      - {from: 1KiB, algorithm: pairwise, speedup: 1.92, crossover: [512, 8KiB]}
      - {from: 448KiB, algorithm: native, crossover: [256KiB, 512KiB]}
      - {from: 576KiB, algorithm: "bine(copy=split)", speedup: 1.12, crossover: [512KiB, 1MiB]}
      - {from: 4MiB, algorithm: pairwise, speedup: 1.18, crossover: [2MiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.2}
      - {from: 384KiB, algorithm: "linear(copy=put)", speedup: 1.59, crossover: [352KiB, 384KiB]}
      - {from: 7MiB, algorithm: linear, speedup: 1.63, crossover: [6MiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.76}
      - {from: 72KiB, algorithm: "linear(copy=split)", speedup: 1.56, crossover: [64KiB, 128KiB]}
      - {from: 512KiB, algorithm: "linear(copy=get)", speedup: 1.5, crossover: [480KiB, 512KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.08}
