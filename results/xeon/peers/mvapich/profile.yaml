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
      - {from: 0, algorithm: dissemination, speedup: 2.82}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.9}
      - {from: 4KiB, algorithm: scatter_ring, speedup: 1.16, crossover: [3840, 4KiB]}
      - {from: 30KiB, algorithm: "binomial(copy=split)", speedup: 1.25, crossover: [26KiB, 32KiB]}
    reduce:
      - {from: 0, algorithm: rabenseifner, speedup: 3.88}
      - {from: 16, algorithm: binomial, speedup: 2.59, crossover: [8, 16]}
      - {from: 10KiB, algorithm: shared_sliced, speedup: 1.3, crossover: [9KiB, 11KiB]}
      - {from: 32KiB, algorithm: "binomial(copy=split)", speedup: 1.91, crossover: [16KiB, 128KiB]}
      - {from: 4608KiB, algorithm: binomial, speedup: 1.31, crossover: [512KiB, 5MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.28}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.76, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.49}
      - {from: 704KiB, algorithm: "bruck(copy=put)", speedup: 1.08, crossover: [512KiB, 1MiB]}
      - {from: 2816KiB, algorithm: bruck, speedup: 1.19, crossover: [2MiB, 4MiB]}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 4.33}
      - {from: 16, algorithm: bine, speedup: 3.63, crossover: [8, 512]}
      - {from: 1KiB, algorithm: pairwise, speedup: 1.78, crossover: [512, 8KiB]}
      - {from: 416KiB, algorithm: "pairwise(copy=put)", speedup: 1.02, crossover: [352KiB, 512KiB]}
      - {from: 5MiB, algorithm: pairwise, speedup: 1.25, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: "linear(fragment=8KiB)", speedup: 2.48}
      - {from: 24KiB, algorithm: "linear(copy=split)", speedup: 1.29, crossover: [20KiB, 28KiB]}
      - {from: 512KiB, algorithm: "linear(copy=put)", speedup: 1.62, crossover: [480KiB, 512KiB]}
      - {from: 8MiB, algorithm: linear, speedup: 1.77, crossover: [7680KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.46}
      - {from: 14KiB, algorithm: "linear(copy=get)", speedup: 1.73, crossover: [13KiB, 15KiB]}
      - {from: 72KiB, algorithm: "linear(copy=split)", speedup: 1.46, crossover: [64KiB, 72KiB]}
      - {from: 512KiB, algorithm: "linear(copy=get)", speedup: 1.45, crossover: [480KiB, 512KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 2.87}
