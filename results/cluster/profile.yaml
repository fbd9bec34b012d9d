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
      - {from: 512KiB, algorithm: "smp(network=chain(segment=32KiB),copy=get)", speedup: 5.15}
      - {from: 704KiB, algorithm: "node_chain(segment=32KiB,window=4)", speedup: 5.62, crossover: [512KiB, 2MiB]}
    allreduce:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: rabenseifner, speedup: 1.33}
    allgather:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB)", speedup: 3.14}
      - {from: 1MiB, algorithm: native}
    alltoall:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "node_pairwise(segment=16KiB)", speedup: 1.36}
      - {from: 1MiB, algorithm: native}
    reduce_scatter_block:
      - {from: 0, algorithm: native}
      - {from: 512KiB, algorithm: "leader_ring(segment=32KiB)", speedup: 3.49}
      - {from: 1MiB, algorithm: native}
