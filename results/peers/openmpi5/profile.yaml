version: 1
device: amd-epyc-shared-memory-open-mpi-5.0.11
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 5.0.11"
measured:
  date: "2026-12-29"
  command: "collsel tune -c barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,gather,scatter --budget 35s -o tuned"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 5.0.11"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 1.97}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.37}
      - {from: 14KiB, algorithm: scatter_ring, speedup: 2.23, crossover: [8KiB, 32KiB]}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.22}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 3.27}
      - {from: 32KiB, algorithm: "rabenseifner(segment=128KiB)", speedup: 3.08, crossover: [24KiB, 512KiB]}
      - {from: 2816KiB, algorithm: "rabenseifner(segment=512KiB)", speedup: 2.49, crossover: [2MiB, 4MiB]}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.31}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.97}
    gather:
      - {from: 0, algorithm: linear, speedup: 2.25}
      - {from: 256KiB, algorithm: handshake, speedup: 1.88, crossover: [8KiB, 8MiB]}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.22}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.88}
