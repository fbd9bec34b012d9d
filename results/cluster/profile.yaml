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
      - {from: 512KiB, algorithm: "smp(network=chain(segment=32KiB))", speedup: 5.23, interval: [4.74, 5.77]}
    allreduce:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "smp(network=ring)", speedup: 1.23, interval: [1.13, 1.33]}
      - {from: 576KiB, algorithm: "hierarchical(network=rabenseifner,release=shared_tree,segment=64KiB)", speedup: 1.41, interval: [1.23, 1.6], crossover: [512KiB, 768KiB]}
    allgather:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,window=8)", speedup: 2.93, interval: [2.75, 3.11]}
      - {from: 1MiB, algorithm: inherit}
    reduce_scatter_block:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB)", speedup: 4.08, interval: [3.96, 4.2]}
      - {from: 1MiB, algorithm: inherit}
