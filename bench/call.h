/* One collective call on doubles, with a sum and root 0: its data, making it, and checking it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  BARRIER,
  BCAST,
  REDUCE,
  ALLREDUCE,
  ALLGATHER,
  ALLTOALL,
  REDUCE_SCATTER_BLOCK,
  GATHER,
  SCATTER,
  COLLECTIVES
} Collective;

/* Who makes a call: MPI_X, which a preloaded collsel takes; PMPI_X, which is always the library's;
 * or a bare exchange of cache lines, which stands in for a barrier or an allreduce. */
typedef enum { TUNED, NATIVE, EXCHANGE, CONTESTANTS } Contestant;

typedef struct {
  Collective collective;
  /* The elements of one rank's block, and those that this rank gives and receives. */
  size_t count, given, received;
  double *input, *output;
  /* Changes the data from call to call. */
  uint32_t serial;
} Call;

const char *collective_name(Collective collective);

/* A call with blocks of `bytes`. All calls use the same buffers, so only the latest is valid. */
Call call_new(Collective collective, size_t bytes);

/* Collective: whether every rank gets the right result. */
bool call_is_right(Call *call, Contestant contestant);

/* Collective: this rank's time for one call on new input, and for reading the result. */
int64_t call_time_ns(Call *call, Contestant contestant);
