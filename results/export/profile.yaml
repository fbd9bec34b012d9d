version: 1
device: amd-epyc-tcp-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-25"
  command: "collsel tune --for-export --assume same-datatypes --layouts 4x2 -c bcast -m 8:2M --budget 40s -o results/export"
  binding: none
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
  oversubscribed: true
layouts:
  - nodes: 4
    ranks_per_node: 2
    bcast:
      - {from: 0, algorithm: "openmpi.chain(fanout=4)", speedup: 1.18}
      - {from: 512, algorithm: native, crossover: [256, 8KiB]}
      - {from: 15KiB, algorithm: "openmpi.chain(fanout=2)", speedup: 1.36, crossover: [12KiB, 32KiB]}
      - {from: 64KiB, algorithm: "openmpi.pipeline(segment=32KiB)", speedup: 3.89, crossover: [60KiB, 64KiB]}
