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
      - {from: 0, algorithm: dissemination, speedup: 2.41}
    bcast:
      - {from: 0, algorithm: binomial, speedup: 2.34}
      - {from: 24KiB, algorithm: scatter_ring, speedup: 1.71}
      - {from: 1536KiB, algorithm: "circulant(segment=32KiB)", speedup: 1.93}
      - {from: 4MiB, algorithm: binomial, speedup: 1.68}
    reduce:
      - {from: 0, algorithm: binomial, speedup: 1.69}
      - {from: 384, algorithm: "circulant(segment=32KiB)", speedup: 1.96}
      - {from: 768KiB, algorithm: binomial, speedup: 1.98}
    allreduce:
      - {from: 0, algorithm: recursive_doubling, speedup: 2.92}
    allgather:
      - {from: 0, algorithm: bruck, speedup: 2.18}
      - {from: 4MiB, algorithm: native}
    allgatherv:
      - {from: 0, algorithm: bruck, speedup: 1.47}
    alltoall:
      - {from: 0, algorithm: pairwise, speedup: 1.93}
    alltoallv:
      - {from: 0, algorithm: pairwise, speedup: 1.38}
    alltoallw:
      - {from: 0, algorithm: pairwise, speedup: 1.56}
    gather:
      - {from: 0, algorithm: linear, speedup: 1.88}
      - {from: 6MiB, algorithm: "linear(copy=split)", speedup: 1.23}
    gatherv:
      - {from: 0, algorithm: linear, speedup: 1.53}
    scatter:
      - {from: 0, algorithm: linear, speedup: 2.05}
      - {from: 4MiB, algorithm: "linear(copy=get)", speedup: 1.61}
    scatterv:
      - {from: 0, algorithm: linear, speedup: 1.65}
    reduce_scatter:
      - {from: 0, algorithm: butterfly, speedup: 2.52}
    reduce_scatter_block:
      - {from: 0, algorithm: butterfly, speedup: 4.06}
    scan:
      - {from: 0, algorithm: "chain(segment=32KiB)", speedup: 2.95}
    exscan:
      - {from: 0, algorithm: "recursive_doubling(segment=64KiB)", speedup: 2.06}
