# The default for communicators inside one node.
# Only what was measured belongs here; the rest falls to generic.yaml, which says `native`.
# Where several algorithms take the same steps on two ranks, a rule names one that suits a few more.
version: 1
device: shared-memory
layouts:
  - nodes: 1
    ranks_per_node: 2
    barrier: dissemination
    bcast:
      - {from: 0, algorithm: shared_tree}
    reduce:
      - {from: 0, algorithm: "binomial(segment=32KiB)"}
    allreduce:
      - {from: 0, algorithm: recursive_doubling}
      - {from: 64KiB, algorithm: "rabenseifner(segment=32KiB)"}
    allgather: direct
    allgatherv: direct
    alltoall: pairwise
    alltoallv: pairwise
    alltoallw: pairwise
    gather: linear
    gatherv: linear
    scatter: linear
    scatterv: linear
    reduce_scatter: pairwise
    reduce_scatter_block: pairwise
    scan: "chain(segment=32KiB)"
    exscan: "chain(segment=32KiB)"
