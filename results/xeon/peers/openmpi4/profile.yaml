version: 1
device: intel-xeon-processor-2.60ghz-shared-memory-open-mpi-4.1.4
match:
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  mpi: "Open MPI 4.1.4"
parameters:
  streaming_bytes: unlimited
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.54}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.66}
      - {from: 176KiB, algorithm: "binomial(copy=split)", speedup: 1.44, crossover: [128KiB, 512KiB]}
    reduce:
      - {from: 0, algorithm: "chain(segment=128KiB)", speedup: 1.74}
      - {from: 1152KiB, algorithm: "circulant(segment=32KiB)", speedup: 1.7, crossover: [128KiB, 2MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.34}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.97, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.74}
      - {from: 576KiB, algorithm: "bruck(copy=put)", speedup: 1.18, crossover: [128KiB, 768KiB]}
      - {from: 2304KiB, algorithm: bruck, speedup: 1.44, crossover: [2MiB, 3328KiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.6}
      - {from: 384KiB, algorithm: "pairwise(copy=put)", speedup: 1.05, crossover: [320KiB, 512KiB]}
      - {from: 5MiB, algorithm: pairwise, speedup: 1.29, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.6}
      - {from: 512KiB, algorithm: "linear(copy=put)", speedup: 1.69, crossover: [448KiB, 2MiB]}
      - {from: 7680KiB, algorithm: linear, speedup: 1.65, crossover: [6656KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.57}
      - {from: 72KiB, algorithm: "linear(copy=split)", speedup: 1.38, crossover: [64KiB, 72KiB]}
      - {from: 512KiB, algorithm: "linear(copy=get)", speedup: 1.52, crossover: [480KiB, 512KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3}
