version: 1
device: amd-epyc-tcp
match:
  cpu: "AMD EPYC"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-25"
  command: "collsel tune --for-export --assume same-datatypes -c bcast -m 8:2M --budget 40s -o results/export"
  binding: none
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
  oversubscribed: true
layouts:
  - nodes: 4
    ranks_per_node: 2
    bcast:
      - {from: 0, algorithm: "openmpi.chain(fanout=4)", speedup: 1.27}
      - {from: 384, algorithm: native}
      - {from: 8KiB, algorithm: openmpi.knomial, speedup: 1.04}
      - {from: 32KiB, algorithm: "openmpi.chain(fanout=2)", speedup: 2.9}
      - {from: 64KiB, algorithm: "openmpi.pipeline(segment=32KiB)", speedup: 4.47}
