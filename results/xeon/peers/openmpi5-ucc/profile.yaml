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
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.54}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.22}
      - {from: 208KiB, algorithm: "binomial(copy=split)", speedup: 1.68, crossover: [64KiB, 2MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.61}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.57}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 1.79, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.02}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 3.43}
      - {from: 2KiB, algorithm: pairwise, speedup: 1.89, crossover: [512, 8KiB]}
      - {from: 512KiB, algorithm: native, crossover: [256KiB, 1MiB]}
      - {from: 1152KiB, algorithm: pairwise, speedup: 1.09, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.2}
      - {from: 416KiB, algorithm: "linear(copy=put)", speedup: 1.56, crossover: [256KiB, 512KiB]}
      - {from: 6656KiB, algorithm: linear, speedup: 1.62, crossover: [6MiB, 7MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.95}
      - {from: 72KiB, algorithm: "linear(copy=split)", speedup: 1.44, crossover: [64KiB, 104KiB]}
      - {from: 416KiB, algorithm: "linear(copy=get)", speedup: 1.58, crossover: [384KiB, 416KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.33}
