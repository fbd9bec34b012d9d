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
      - {from: 0, algorithm: "bine(fragment=8KiB)", speedup: 1.41}
      - {from: 64KiB, algorithm: "hierarchical(network=chain,node=shared_tree,segment=32KiB,fragment=8KiB)", speedup: 4.05}
      - {from: 96KiB, algorithm: "node_chain(segment=32KiB,fragment=8KiB)", speedup: 4.87}
    allreduce:
      - {from: 0, algorithm: native}
      - {from: 8KiB, algorithm: recursive_doubling, speedup: 1.72}
      - {from: 12KiB, algorithm: "multi_leader(fragment=8KiB)", speedup: 1.51}
      - {from: 64KiB, algorithm: "rabenseifner(segment=32KiB)", speedup: 1.23}
