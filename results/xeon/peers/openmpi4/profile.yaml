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
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.54}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.57}
      - {from: 192KiB, algorithm: "binomial(copy=split)", speedup: 1.44, crossover: [32KiB, 512KiB]}
      - {from: 1664KiB, algorithm: "scatter_ring(copy=split)", speedup: 1.57, crossover: [1408KiB, 2MiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 1.75}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.5}
      - {from: 36KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.03, crossover: [32KiB, 36KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.7}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 2}
      - {from: 6KiB, algorithm: pairwise, speedup: 1.43, crossover: [4KiB, 8KiB]}
      - {from: 480KiB, algorithm: "pairwise(copy=put)", speedup: 1.18, crossover: [448KiB, 480KiB]}
      - {from: 3584KiB, algorithm: pairwise, speedup: 1.12, crossover: [512KiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.61}
      - {from: 480KiB, algorithm: "handshake(copy=put)", speedup: 1.59, crossover: [448KiB, 480KiB]}
      - {from: 8MiB, algorithm: linear, speedup: 1.53, crossover: [7680KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 1.71}
      - {from: 64KiB, algorithm: "linear(copy=get)", speedup: 1.4, crossover: [56KiB, 64KiB]}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.14}
