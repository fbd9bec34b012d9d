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
      - {from: 512KiB, algorithm: "node_chain(segment=32KiB,window=4)", speedup: 5.4, interval: [4.88, 5.98]}
    allreduce:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,window=8)", speedup: 1.73, interval: [1.57, 1.89]}
    allgather:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,window=8)", speedup: 2.49, interval: [2.27, 2.73]}
      - {from: 1MiB, algorithm: inherit}
    reduce_scatter_block:
      - {from: 0, algorithm: inherit}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB,leaders=1)", speedup: 3.53, interval: [3.42, 3.65]}
      - {from: 1MiB, algorithm: inherit}
