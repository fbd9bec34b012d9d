version: 1
device: intel-xeon-processor-2.60ghz-tcp-open-mpi-4.1.4
match:
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-29"
  command: "collsel tune --layouts 4x2 -c allgather,reduce_scatter_block,alltoall -m 512K --budget 35s -o tuned"
  binding: none
  cpu: "Intel(R) Xeon(R) Processor @ 2.60GHz"
  mpi: "Open MPI 4.1.4"
  oversubscribed: true
layouts:
  - nodes: 4
    ranks_per_node: 2
    bcast:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "hierarchical(network=chain,node=shared_tree,segment=32KiB)", speedup: 5.39}
    allreduce:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,window=8)", speedup: 1.54}
    allgather:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB)", speedup: 3.22}
      - {from: 1MiB, algorithm: native}
    alltoall:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "node_pairwise(segment=32KiB)", speedup: 1.38}
      - {from: 1MiB, algorithm: native}
    reduce_scatter_block:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,window=8)", speedup: 3.88}
      - {from: 1MiB, algorithm: native}
