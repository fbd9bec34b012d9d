version: 1
device: amd-epyc-shared-memory
match:
  cpu: "AMD EPYC"
  network: virtio_net
  mpi: "Open MPI 4.1.4"
measured:
  date: "2026-12-25"
  command: "collsel tune -o results/two-ranks"
  binding: core
  cpu: "AMD EPYC"
  mpi: "Open MPI 4.1.4"
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier:
      - {from: 0, algorithm: dissemination, speedup: 2.06}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 1.9}
      - {from: 24KiB, algorithm: scatter_ring, speedup: 1.83}
      - {from: 1536KiB, algorithm: "split_binary(segment=32KiB)", speedup: 2.12}
      - {from: 3MiB, algorithm: "circulant(segment=128KiB)", speedup: 2.11}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 2.1}
      - {from: 8MiB, algorithm: "binomial(segment=32KiB)", speedup: 2.19}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.8}
      - {from: 3MiB, algorithm: rabenseifner, speedup: 2.84}
      - {from: 6MiB, algorithm: "recursive_doubling(segment=32KiB)", speedup: 1.69}
      - {from: 8MiB, algorithm: rabenseifner, speedup: 1.83}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 1.88}
    allgatherv:
      - {from: 0, algorithm: bruck, speedup: 1.38}
      - {from: 8MiB, algorithm: "bruck(copy=get)", speedup: 1.11}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.92}
      - {from: 2MiB, algorithm: bine, speedup: 1.16}
    alltoallv:
      - {from: 0, algorithm: pairwise, speedup: 1.29}
    alltoallw:
      - {from: 0, algorithm: pairwise, speedup: 1.5}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.93}
      - {from: 8MiB, algorithm: "handshake(fragment=8KiB)", speedup: 1.11}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.51}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.03}
      - {from: 6MiB, algorithm: "linear(copy=get)", speedup: 1.56}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 1.47}
    reduce_scatter:
      - {from: 0, algorithm: butterfly, speedup: 2.07}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 3.66}
    scan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 3.06}
      - {from: 4MiB, algorithm: "recursive_doubling(segment=64KiB)", speedup: 2.22}
    exscan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 2.15}
      - {from: 3MiB, algorithm: "chain(segment=256KiB)", speedup: 1.92}
      - {from: 8MiB, algorithm: "chain(segment=256KiB,fragment=8KiB)", speedup: 1.54}
