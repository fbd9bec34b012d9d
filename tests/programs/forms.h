/* Included ahead of a program, this makes each of its collectives nonblocking and waits for it at
 * once; or with -DPERSISTENT, makes it persistent, runs it and frees it. */
#pragma once
#include <mpi.h>

#if MPI_VERSION >= 4
#define INIT(name) MPI_##name##_init
#else
#include <mpi-ext.h>
#define INIT(name) MPIX_##name##_init
#endif

#ifdef PERSISTENT
#define FORM(name, nonblocking, ...) \
  ({ MPI_Request made; INIT(name)(__VA_ARGS__, MPI_INFO_NULL, &made) ?: MPI_Start(&made) ?: MPI_Wait(&made, MPI_STATUS_IGNORE) ?: MPI_Request_free(&made); })
#else
#define FORM(name, nonblocking, ...) ({ MPI_Request made; MPI_##nonblocking(__VA_ARGS__, &made) ?: MPI_Wait(&made, MPI_STATUS_IGNORE); })
#endif

#ifndef AS_WRITTEN
#define MPI_Barrier(...) FORM(Barrier, Ibarrier, __VA_ARGS__)
#define MPI_Bcast(...) FORM(Bcast, Ibcast, __VA_ARGS__)
#define MPI_Reduce(...) FORM(Reduce, Ireduce, __VA_ARGS__)
#define MPI_Allreduce(...) FORM(Allreduce, Iallreduce, __VA_ARGS__)
#define MPI_Scan(...) FORM(Scan, Iscan, __VA_ARGS__)
#define MPI_Exscan(...) FORM(Exscan, Iexscan, __VA_ARGS__)
#define MPI_Reduce_scatter(...) FORM(Reduce_scatter, Ireduce_scatter, __VA_ARGS__)
#define MPI_Reduce_scatter_block(...) FORM(Reduce_scatter_block, Ireduce_scatter_block, __VA_ARGS__)
#define MPI_Allgather(...) FORM(Allgather, Iallgather, __VA_ARGS__)
#define MPI_Allgatherv(...) FORM(Allgatherv, Iallgatherv, __VA_ARGS__)
#define MPI_Gather(...) FORM(Gather, Igather, __VA_ARGS__)
#define MPI_Gatherv(...) FORM(Gatherv, Igatherv, __VA_ARGS__)
#define MPI_Scatter(...) FORM(Scatter, Iscatter, __VA_ARGS__)
#define MPI_Scatterv(...) FORM(Scatterv, Iscatterv, __VA_ARGS__)
#define MPI_Alltoall(...) FORM(Alltoall, Ialltoall, __VA_ARGS__)
#define MPI_Alltoallv(...) FORM(Alltoallv, Ialltoallv, __VA_ARGS__)
#define MPI_Alltoallw(...) FORM(Alltoallw, Ialltoallw, __VA_ARGS__)
#endif
