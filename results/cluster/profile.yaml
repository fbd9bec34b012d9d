version: 1
device: amd-epyc-tcp
match:
  cpu: "AMD EPYC"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-25"
  command: "collsel tune -c bcast,allreduce -m 8:2M --budget 40s -o results/cluster"
  binding: none
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
  oversubscribed: true
layouts:
  - nodes: 4
    ranks_per_node: 2
    bcast:
      - {from: 0, algorithm: "smp(network=knomial)", speedup: 1.02}
      - {from: 256, algorithm: native}
      - {from: 6KiB, algorithm: knomial, speedup: 1.02}
      - {from: 12KiB, algorithm: "smp(network=circulant(segment=32KiB))", speedup: 2.65}
      - {from: 192KiB, algorithm: "node_chain(segment=32KiB)", speedup: 5.16}
      - {from: 1536KiB, algorithm: "chain(segment=32KiB,fragment=8KiB)", speedup: 5.37}
    allreduce:
      - {from: 0, algorithm: native}
      - {from: 6KiB, algorithm: multi_leader, speedup: 1.54}
      - {from: 48KiB, algorithm: "multi_leader(fragment=8KiB)", speedup: 1.29}
      - {from: 96KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.29}
