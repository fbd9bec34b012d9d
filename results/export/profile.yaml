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
      - {from: 0, algorithm: native}
      - {from: 16, algorithm: "openmpi.chain(fanout=4)", speedup: 1.23, interval: [1.16, 1.32], crossover: [8, 16]}
      - {from: 1KiB, algorithm: native, crossover: [640, 2KiB]}
      - {from: 3840, algorithm: "openmpi.chain(fanout=4)", speedup: 1.11, interval: [1.03, 1.19], crossover: [3584, 4KiB]}
      - {from: 16KiB, algorithm: "openmpi.chain(fanout=2)", speedup: 1.94, interval: [1.74, 2.15], crossover: [15KiB, 16KiB]}
      - {from: 52KiB, algorithm: "openmpi.pipeline(segment=32KiB)", speedup: 4.24, interval: [3.88, 4.63], crossover: [44KiB, 64KiB]}
