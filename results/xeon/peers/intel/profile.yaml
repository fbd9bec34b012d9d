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
parameters:
  streaming_bytes: unlimited
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.71}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.71}
      - {from: 144KiB, algorithm: "binomial(copy=split)", speedup: 1.3, crossover: [128KiB, 208KiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=128KiB)", speedup: 1.65}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.06}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 1.31, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.69}
      - {from: 72KiB, algorithm: native, crossover: [64KiB, 72KiB]}
      - {from: 192KiB, algorithm: bruck, speedup: 1.09, crossover: [176KiB, 192KiB]}
      - {from: 576KiB, algorithm: "bruck(copy=put)", speedup: 1.36, crossover: [512KiB, 640KiB]}
      - {from: 3840KiB, algorithm: bruck, speedup: 1.29, crossover: [2MiB, 8MiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.64}
      - {from: 72KiB, algorithm: native, crossover: [64KiB, 72KiB]}
      - {from: 176KiB, algorithm: pairwise, speedup: 1.12, crossover: [144KiB, 224KiB]}
      - {from: 416KiB, algorithm: "pairwise(copy=put)", speedup: 1.22, crossover: [256KiB, 512KiB]}
      - {from: 4608KiB, algorithm: pairwise, speedup: 1.26, crossover: [2MiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.67}
      - {from: 448KiB, algorithm: "linear(copy=put)", speedup: 1.37, crossover: [416KiB, 480KiB]}
      - {from: 8MiB, algorithm: handshake, speedup: 1.38, crossover: [7680KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.71}
      - {from: 72KiB, algorithm: "linear(copy=split)", speedup: 1.1, crossover: [64KiB, 88KiB]}
      - {from: 384KiB, algorithm: "linear(copy=get)", speedup: 1.51, crossover: [256KiB, 512KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 2.11}
