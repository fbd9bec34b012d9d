version: 1
device: amd-epyc-tcp-open-mpi-4.1.4
match:
  cpu: "AMD EPYC"
  network: virtual
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-29"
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
      - {from: 2816, algorithm: openmpi.knomial, speedup: 1.27, crossover: [8, 8KiB]}
      - {from: 44KiB, algorithm: "openmpi.pipeline(segment=32KiB)", speedup: 4.58, crossover: [36KiB, 48KiB]}
