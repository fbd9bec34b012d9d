version: 1
device: amd-epyc-tcp-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-25"
  command: "collsel tune --layouts 4x2 -c allgather,reduce_scatter_block,alltoall -m 512K --budget 35s -o tuned"
  binding: none
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
  oversubscribed: true
layouts:
  - nodes: 4
    ranks_per_node: 2
    bcast:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "hierarchical(network=chain,node=shared_tree,segment=32KiB)", speedup: 5.24}
    allreduce:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB)", speedup: 1.35}
    allgather:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,window=8)", speedup: 2.82}
      - {from: 1MiB, algorithm: native}
    alltoall:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "node_pairwise(segment=32KiB,window=2)", speedup: 1.31}
      - {from: 1MiB, algorithm: native}
    reduce_scatter_block:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB)", speedup: 3.02}
      - {from: 1MiB, algorithm: native}
