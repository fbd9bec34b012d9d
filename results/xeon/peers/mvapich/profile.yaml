version: 1
device: intel-xeon-processor-2.60ghz-shared-memory-mvapich-4.1
match:
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  network: virtio_net
  mpi: "MVAPICH 4.1"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  mpi: "MVAPICH 4.1"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.63}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.92}
      - {from: 36KiB, algorithm: "double_tree(segment=32KiB)", speedup: 1.11, crossover: [32KiB, 36KiB]}
      - {from: 576KiB, algorithm: "binomial(copy=split)", speedup: 1.33, crossover: [128KiB, 576KiB]}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)", speedup: 2.57}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.18}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.22, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.3}
      - {from: 1152KiB, algorithm: native, crossover: [1MiB, 1536KiB]}
      - {from: 3328KiB, algorithm: bruck, speedup: 1.17, crossover: [2MiB, 8MiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.55}
      - {from: 512KiB, algorithm: native, crossover: [256KiB, 4MiB]}
      - {from: 4608KiB, algorithm: pairwise, speedup: 1.26, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.22}
      - {from: 448KiB, algorithm: "handshake(copy=put)", speedup: 1.57, crossover: [416KiB, 480KiB]}
      - {from: 7MiB, algorithm: linear, speedup: 1.58, crossover: [6MiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.24}
      - {from: 80KiB, algorithm: "linear(copy=split)", speedup: 1.25, crossover: [64KiB, 104KiB]}
      - {from: 288KiB, algorithm: "linear(copy=get)", speedup: 1.7, crossover: [128KiB, 512KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.14}
