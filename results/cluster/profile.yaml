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
      - {from: 512KiB, algorithm: "node_chain(segment=32KiB,window=4,copy=get)", speedup: 4.95, interval: [4.61, 5.31]}
    allreduce:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "hierarchical(network=rabenseifner,release=shared_tree,segment=64KiB,fragment=8KiB)", speedup: 1.45, interval: [1.33, 1.59]}
    allgather:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB)", speedup: 2.47, interval: [2.33, 2.63]}
      - {from: 1MiB, algorithm: inherit}
    alltoall:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "node_pairwise(segment=32KiB,window=2)", speedup: 1.18, interval: [1.06, 1.32]}
      - {from: 1MiB, algorithm: inherit}
    reduce_scatter_block:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,window=8)", speedup: 3.9, interval: [3.73, 4.09]}
      - {from: 1MiB, algorithm: inherit}
