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
      - {from: 0, algorithm: dissemination, speedup: 1.46}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.68}
      - {from: 208KiB, algorithm: "binomial(copy=split)", speedup: 1.51, crossover: [128KiB, 1MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 1.74}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.43}
      - {from: 36KiB, algorithm: rabenseifner, speedup: 1.88, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.67}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.69}
      - {from: 416KiB, algorithm: "pairwise(copy=put)", speedup: 1.12, crossover: [352KiB, 512KiB]}
      - {from: 1536KiB, algorithm: native, crossover: [1MiB, 2MiB]}
      - {from: 4608KiB, algorithm: pairwise, speedup: 1.29, crossover: [2MiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.54}
      - {from: 448KiB, algorithm: "handshake(copy=put)", speedup: 1.52, crossover: [416KiB, 448KiB]}
      - {from: 8MiB, algorithm: linear, speedup: 1.58, crossover: [7680KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.63}
      - {from: 72KiB, algorithm: "linear(copy=split)", speedup: 1.36, crossover: [32KiB, 104KiB]}
      - {from: 320KiB, algorithm: "linear(copy=get)", speedup: 1.55, crossover: [288KiB, 352KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.09}
