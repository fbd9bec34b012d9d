#define _GNU_SOURCE
#include "call.h"

#include <err.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "library.h"
#include "team.h"

enum { PAGE_BYTES = 4096, LINE_ELEMENTS = 64 / sizeof(double) };

/* From this size, a rank that is done waits before it rewrites its input, which would take memory
 * bandwidth from the ranks that are still being timed. */
enum { QUIET_BYTES = 32 << 10 };

/* How late a rank comes to a barrier that is being checked. */
enum { LATENESS_NS = 2000000 };

/* What a rank gives or receives: nothing, one block, or one block for each rank. */
typedef enum { NONE, ONE, EACH } Blocks;

static const struct {
  const char *name;
  Blocks root_gives, others_give, root_receives, others_receive;
  bool sums;
} SHAPES[COLLECTIVES] = {
    [BARRIER] = {"barrier", NONE, NONE, NONE, NONE, false},
    [BCAST] = {"bcast", ONE, NONE, NONE, ONE, false},
    [REDUCE] = {"reduce", ONE, ONE, ONE, NONE, true},
    [ALLREDUCE] = {"allreduce", ONE, ONE, ONE, ONE, true},
    [ALLGATHER] = {"allgather", ONE, ONE, EACH, EACH, false},
    [ALLTOALL] = {"alltoall", EACH, EACH, EACH, EACH, false},
    [REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", EACH, EACH, ONE, ONE, true},
    [GATHER] = {"gather", ONE, ONE, EACH, NONE, false},
    [SCATTER] = {"scatter", EACH, NONE, ONE, ONE, false},
};

static int exchange_as_barrier(MPI_Comm comm) {
  (void)comm;
  team_exchange();
  return MPI_SUCCESS;
}

static int exchange_as_allreduce(const void *input, void *output, int count, MPI_Datatype type,
                                 MPI_Op op, MPI_Comm comm) {
  (void)input, (void)output, (void)count, (void)type, (void)op;
  return exchange_as_barrier(comm);
}

/* Every contestant is reached through this table; being volatile, it hides them from the optimiser. */
typedef struct {
  __typeof__(MPI_Barrier) *barrier;
  __typeof__(MPI_Allreduce) *allreduce, *reduce_scatter_block;
  __typeof__(MPI_Bcast) *bcast;
  __typeof__(MPI_Reduce) *reduce;
  __typeof__(MPI_Allgather) *allgather, *alltoall;
  __typeof__(MPI_Gather) *gather, *scatter;
} Functions;

static volatile Functions FUNCTIONS[CONTESTANTS] = {
    [TUNED] = {MPI_Barrier, MPI_Allreduce, MPI_Reduce_scatter_block, MPI_Bcast, MPI_Reduce,
               MPI_Allgather, MPI_Alltoall, MPI_Gather, MPI_Scatter},
    [EXCHANGE] = {.barrier = exchange_as_barrier, .allreduce = exchange_as_allreduce},
};

__attribute__((constructor)) static void find_native_functions(void) {
  FUNCTIONS[NATIVE] = (Functions){LIBRARY(Barrier),   LIBRARY(Allreduce), LIBRARY(Reduce_scatter_block),
                                  LIBRARY(Bcast),     LIBRARY(Reduce),    LIBRARY(Allgather),
                                  LIBRARY(Alltoall),  LIBRARY(Gather),    LIBRARY(Scatter)};
}

const char *collective_name(Collective collective) { return SHAPES[collective].name; }

typedef struct {
  double *elements;
  size_t bytes;
} Pages;

/* Grows the pages as needed. They are kept, since fresh pages are dear. */
static double *reserve(Pages *pages, size_t elements) {
  size_t bytes = (elements * sizeof(double) / PAGE_BYTES + 1) * PAGE_BYTES;
  if (pages->bytes < bytes) {
    free(pages->elements);
    *pages = (Pages){aligned_alloc(PAGE_BYTES, bytes), bytes};
    if (!pages->elements) err(1, "cannot allocate %zu bytes; choose smaller sizes with -m", bytes);
    memset(pages->elements, 0, bytes);
  }
  return pages->elements;
}

static size_t elements(Blocks blocks, size_t count) {
  return blocks == EACH ? team.ranks * count : blocks == ONE ? count : 0;
}

Call call_new(Collective collective, size_t bytes) {
  static Pages input, output;
  __auto_type shape = &SHAPES[collective];
  bool is_root = team.rank == 0;
  Call call = {.collective = collective, .count = bytes / sizeof(double)};
  call.given = elements(is_root ? shape->root_gives : shape->others_give, call.count);
  call.received = elements(is_root ? shape->root_receives : shape->others_receive, call.count);
  call.input = reserve(&input, call.given);
  call.output = reserve(&output, call.received);
  return call;
}

/* An element is a weight for its rank times a factor for its index and the call. Both are small
 * whole numbers, so sums are exact in any order. */
static double weight(int rank) { return 1 + (rank % 1021) * (rank % 1021) % 1021; }

static double factor(uint32_t index, uint32_t serial) {
  return (int32_t)((index + serial) & 0xffffff) + 1;
}

/* An unchanged input would stay in its reader's cache and flatter shared memory. */
static void rewrite(Call *call) {
  double own = weight(team.rank), *input = call->input;
  uint32_t serial = ++call->serial;
  for (size_t index = 0; index < call->given; index++) input[index] = own * factor(index, serial);
}

static int make(const Call *call, Contestant contestant) {
  __auto_type by = &FUNCTIONS[contestant];
  double *in = call->input, *out = call->output;
  int n = call->count;
  MPI_Datatype type = MPI_DOUBLE;
  MPI_Comm world = MPI_COMM_WORLD;
  switch (call->collective) {
    case BCAST: return by->bcast(team.rank == 0 ? in : out, n, type, 0, world);
    case REDUCE: return by->reduce(in, out, n, type, MPI_SUM, 0, world);
    case ALLREDUCE: return by->allreduce(in, out, n, type, MPI_SUM, world);
    case ALLGATHER: return by->allgather(in, n, type, out, n, type, world);
    case ALLTOALL: return by->alltoall(in, n, type, out, n, type, world);
    case REDUCE_SCATTER_BLOCK: return by->reduce_scatter_block(in, out, n, type, MPI_SUM, world);
    case GATHER: return by->gather(in, n, type, out, n, type, 0, world);
    case SCATTER: return by->scatter(in, n, type, out, n, type, 0, world);
    default: return by->barrier(world);
  }
}

/* Loads from every cache line, as a program that used the result would. */
static void read_result(const Call *call) {
  const volatile double *output = call->output;
  for (size_t index = 0; index < call->received; index += LINE_ELEMENTS) (void)output[index];
}

int64_t call_time_ns(Call *call, Contestant contestant) {
  rewrite(call);
  int64_t start_ns = team_start_ns();
  make(call, contestant);
  read_result(call);
  int64_t end_ns = now_ns();
  if (call->count * sizeof(double) >= QUIET_BYTES) team_max(0);
  return end_ns - start_ns;
}

/* Whether a barrier keeps this rank until the rank `late` has come. */
static bool holds_back(const Call *call, Contestant contestant, int late) {
  int64_t start_ns = now_ns();
  team_max(0);
  if (team.rank == late) {
    for (int64_t from_ns = now_ns(); now_ns() - from_ns < LATENESS_NS;) continue;
  }
  make(call, contestant);
  /* Half, since the clocks of two hosts need not run at quite one rate. */
  return now_ns() - start_ns >= LATENESS_NS / 2;
}

static bool delivers(Call *call, Contestant contestant) {
  __auto_type shape = &SHAPES[call->collective];
  for (size_t index = 0; index < call->received; index++) call->output[index] = NAN;
  rewrite(call);
  make(call, contestant);

  double all_weights = 0;
  for (int rank = 0; rank < team.ranks; rank++) all_weights += weight(rank);
  size_t first = shape->root_gives == EACH ? team.rank * call->count : 0;
  for (size_t block = 0; block < call->received / call->count; block++) {
    double source = shape->sums ? all_weights : weight(block);
    const double *output = call->output + block * call->count;
    for (size_t index = 0; index < call->count; index++) {
      if (output[index] != source * factor(first + index, call->serial)) return false;
    }
  }
  return true;
}

bool call_is_right(Call *call, Contestant contestant) {
  bool right;
  if (call->collective == BARRIER) {
    right = holds_back(call, contestant, 0);
    right &= holds_back(call, contestant, team.ranks - 1);
  } else {
    right = delivers(call, contestant);
  }
  return !team_max(!right);
}
