version: 1
device: amd-epyc-tcp-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-31"
  command: "collsel tune --for-export --assume same-datatypes --layouts 4x2 -c bcast -m 8:2M --budget 40s -o ."
  binding: none
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
  oversubscribed: true
layouts:
  - nodes: 4
    ranks_per_node: 2
    bcast:
      - {from: 0, algorithm: openmpi.basic_linear, speedup: 1.35, interval: [1.25, 1.46]}
      - {from: 128, algorithm: native, crossover: [32, 16KiB]}
      - {from: 9KiB, algorithm: "openmpi.chain(fanout=2)", speedup: 2.18, interval: [1.9, 2.5], crossover: [2KiB, 16KiB]}
      - {from: 44KiB, algorithm: "openmpi.pipeline(segment=32KiB)", speedup: 4.64, interval: [4.38, 4.91], crossover: [40KiB, 48KiB]}
