# The weakest layer: where nothing was measured, the MPI library makes the call.
version: 1
device: generic
rules:
  barrier: native
  bcast: native
  reduce: native
  allreduce: native
  allgather: native
  allgatherv: native
  alltoall: native
  alltoallv: native
  alltoallw: native
  gather: native
  gatherv: native
  scatter: native
  scatterv: native
  reduce_scatter: native
  reduce_scatter_block: native
  scan: native
  exscan: native
