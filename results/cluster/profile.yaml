version: 1
device: amd-epyc-tcp-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-29"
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
      - {from: 512KiB, algorithm: "node_chain(segment=32KiB,copy=put)", speedup: 5.47}
    allreduce:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "hierarchical(network=ring,release=shared_tree,segment=128KiB)", speedup: 1.55}
    allgather:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=16KiB)", speedup: 3.13}
      - {from: 1MiB, algorithm: native}
    alltoall:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "node_pairwise(segment=32KiB)", speedup: 1.44}
      - {from: 1MiB, algorithm: native}
    reduce_scatter_block:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,window=8)", speedup: 3.74}
      - {from: 1MiB, algorithm: native}
