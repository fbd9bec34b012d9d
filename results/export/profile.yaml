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
      - {from: 0, algorithm: openmpi.basic_linear, speedup: 1.46, interval: [1.01, 2.11]}
      - {from: 16, algorithm: "openmpi.chain(fanout=4)", speedup: 1.22, interval: [1.13, 1.32], crossover: [8, 32]}
      - {from: 9KiB, algorithm: "openmpi.chain(fanout=2)", speedup: 2.52, interval: [2.35, 2.7], crossover: [4KiB, 16KiB]}
      - {from: 44KiB, algorithm: "openmpi.pipeline(segment=32KiB)", speedup: 4.63, interval: [4.01, 5.34], crossover: [40KiB, 52KiB]}
      - {from: 224KiB, algorithm: "openmpi.pipeline(segment=8KiB)", speedup: 3.13, interval: [2.79, 3.51], crossover: [208KiB, 256KiB]}
      - {from: 384KiB, algorithm: "openmpi.pipeline(segment=32KiB)", speedup: 4, interval: [2.93, 5.47], crossover: [256KiB, 512KiB]}
