version: 1
device: amd-epyc-shared-memory-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
parameters:
  inline_bytes: 256
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.24}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.19}
      - {from: 2560, algorithm: scatter_ring, speedup: 3.24, crossover: [2KiB, 4KiB]}
      - {from: 7680, algorithm: binomial, speedup: 2.49, crossover: [6656, 8KiB]}
      - {from: 15KiB, algorithm: scatter_ring, speedup: 1.85, crossover: [8KiB, 32KiB]}
      - {from: 480KiB, algorithm: "circulant(segment=32KiB)", speedup: 2.72, crossover: [416KiB, 512KiB]}
    reduce:
      - {from: 0, algorithm: "circulant(segment=32KiB,fragment=8KiB)", speedup: 1.98}
      - {from: 9KiB, algorithm: "double_tree(segment=32KiB)", speedup: 1.92, crossover: [8, 12KiB]}
      - {from: 8MiB, algorithm: "circulant(segment=32KiB,fragment=8KiB)", speedup: 2.19, crossover: [7680KiB, 8MiB]}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.78}
      - {from: 30KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 2.53, crossover: [16KiB, 32KiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.03}
    alltoall:
      - {from: 0, algorithm: bine, speedup: 1.89}
      - {from: 16, algorithm: pairwise, speedup: 2.02, crossover: [8, 64]}
      - {from: 1KiB, algorithm: bine, speedup: 2.1, crossover: [128, 256KiB]}
      - {from: 1MiB, algorithm: pairwise, speedup: 1.43, crossover: [960KiB, 4MiB]}
      - {from: 8MiB, algorithm: native, crossover: [4MiB, 8MiB]}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.97}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.2}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.56}
