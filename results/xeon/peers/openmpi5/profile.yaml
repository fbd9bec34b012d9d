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
      - {from: 0, algorithm: dissemination, speedup: 1.38}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.6}
      - {from: 208KiB, algorithm: "binomial(copy=split)", speedup: 1.41, crossover: [64KiB, 512KiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 1.75}
      - {from: 512, algorithm: "circulant(segment=128KiB)", speedup: 1.69, crossover: [256, 16KiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.39}
      - {from: 36KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 1.93, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.64}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 2.12}
      - {from: 16, algorithm: bine, speedup: 1.75, crossover: [8, 512]}
      - {from: 2560, algorithm: pairwise, speedup: 1.59, crossover: [512, 4KiB]}
      - {from: 416KiB, algorithm: "pairwise(copy=put)", speedup: 1.15, crossover: [256KiB, 512KiB]}
      - {from: 1MiB, algorithm: native, crossover: [512KiB, 4MiB]}
      - {from: 4608KiB, algorithm: pairwise, speedup: 1.3, crossover: [2MiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.55}
      - {from: 416KiB, algorithm: "linear(copy=put)", speedup: 1.62, crossover: [320KiB, 480KiB]}
      - {from: 7680KiB, algorithm: linear, speedup: 1.6, crossover: [7MiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.6}
      - {from: 36KiB, algorithm: "linear(copy=get)", speedup: 1.26, crossover: [32KiB, 48KiB]}
      - {from: 80KiB, algorithm: "linear(copy=split)", speedup: 1.34, crossover: [64KiB, 112KiB]}
      - {from: 416KiB, algorithm: "linear(copy=get)", speedup: 1.5, crossover: [320KiB, 512KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3}
