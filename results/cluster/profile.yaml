version: 1
device: amd-epyc-tcp-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-31"
  command: "collsel tune --layouts 4x2 -c allgather,reduce_scatter_block,alltoall -m 512K --budget 35s -o tuned"
  binding: none
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
  oversubscribed: true
layouts:
  - nodes: 4
    ranks_per_node: 2
    bcast:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "node_chain(segment=8KiB)", speedup: 5.73, interval: [5.36, 6.13]}
    allreduce:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "smp(network=ring(segment=32KiB),copy=get)", speedup: 1.45, interval: [1.38, 1.51]}
      - {from: 1MiB, algorithm: "hierarchical(network=ring,release=shared_tree,segment=128KiB)", speedup: 1.45, interval: [1.28, 1.63], crossover: [512KiB, 2MiB]}
    allgather:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=16KiB)", speedup: 2.8, interval: [2.69, 2.91]}
      - {from: 1MiB, algorithm: inherit}
    alltoall:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "node_pairwise(segment=16KiB)", speedup: 1.16, interval: [1.11, 1.21]}
      - {from: 1MiB, algorithm: inherit}
    reduce_scatter_block:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,leaders=1)", speedup: 3.99, interval: [3.8, 4.2]}
      - {from: 1MiB, algorithm: inherit}
