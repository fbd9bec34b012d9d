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
      - {from: 0, algorithm: openmpi.basic_linear, speedup: 1.41, interval: [1.28, 1.56]}
      - {from: 64, algorithm: inherit}
      - {from: 8KiB, algorithm: "openmpi.chain(fanout=4,segment=8KiB)", speedup: 1.13, interval: [1.04, 1.22]}
      - {from: 11KiB, algorithm: "openmpi.chain(fanout=2)", speedup: 1.94, interval: [1.77, 2.12], crossover: [8KiB, 14KiB]}
      - {from: 60KiB, algorithm: "openmpi.pipeline(segment=32KiB)", speedup: 4.36, interval: [4.15, 4.57], crossover: [52KiB, 128KiB]}
