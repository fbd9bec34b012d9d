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
parameters:
  streaming_bytes: unlimited
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.13}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.53}
      - {from: 160KiB, algorithm: "binomial(copy=split)", speedup: 1.29, crossover: [32KiB, 256KiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=128KiB)", speedup: 2.14}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.16}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 2.88, crossover: [32KiB, 36KiB]}
      - {from: 1280KiB, algorithm: recursive_doubling, speedup: 1.96, crossover: [512KiB, 1664KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 3.45}
      - {from: 768KiB, algorithm: "bruck(copy=put)", speedup: 1.13, crossover: [640KiB, 1MiB]}
      - {from: 1152KiB, algorithm: bruck, speedup: 1.14, crossover: [1MiB, 1408KiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 9.88}
      - {from: 256, algorithm: bine, speedup: 5.73, crossover: [128, 512]}
      - {from: 2304, algorithm: pairwise, speedup: 2.53, crossover: [512, 8KiB]}
      - {from: 384KiB, algorithm: "pairwise(copy=put)", speedup: 1.09, crossover: [320KiB, 512KiB]}
      - {from: 6656KiB, algorithm: pairwise, speedup: 1.26, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.87}
      - {from: 384KiB, algorithm: "handshake(copy=put)", speedup: 1.64, crossover: [352KiB, 384KiB]}
      - {from: 8MiB, algorithm: linear, speedup: 1.59, crossover: [7680KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 3.02}
      - {from: 80KiB, algorithm: "linear(copy=split)", speedup: 1.39, crossover: [32KiB, 104KiB]}
      - {from: 512KiB, algorithm: "linear(copy=get)", speedup: 1.55, crossover: [480KiB, 512KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.54}
