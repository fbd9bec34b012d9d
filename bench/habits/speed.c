/* Times calls as real programs make them, and prints a row of CSV for each cell. Under `collsel run`
 * that is collsel against the MPI library; alone, it is a control.
 *
 *   mpicc -O3 speed.c -o speed && mpirun -n 2 --bind-to core collsel run -- ./speed [HABIT,...]
 *
 * The two sides take turns at loops of a few milliseconds, with no barrier between calls, and each
 * call's input is rewritten. A time is the median, over loops, of the slowest rank's mean. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../library.h"

#define FOR(index, count) for (int index = 0; index < (count); index++)

enum { TUNED, NATIVE, SIDES, LOOPS = 21, MOST_RANKS = 64, MOST_COUNT = (2 << 20) / sizeof(double) };
static const double LOOP_SECONDS = 0.003;

#define FUNCTIONS(X)                                                                                             \
  X(Allgather) X(Allgatherv) X(Allreduce) X(Alltoall) X(Alltoallv) X(Alltoallw) X(Barrier) X(Bcast) X(Comm_dup) X(Comm_free) \
  X(Gatherv) X(Iallreduce) X(Ialltoall) X(Ibcast) X(Start)
#define FIELD(name) __typeof__(MPI_##name) *name;
#define PRELOADED(name) MPI_##name,
#define OWN(name) LIBRARY(name),

typedef struct {
  FUNCTIONS(FIELD)
} Side;

static Side sides[SIDES];
static MPI_Comm world, duplicate;
static MPI_Op users_sum;
static int p, me;
static double *input, *output;
/* The cell's doubles in a block, its types and its requests. */
static int count;
static MPI_Datatype strided, run, columns[MOST_RANKS];
static MPI_Request messages[2];

static void rewrite(double *data, int n, int turn) { FOR(i, n) data[i] = turn + me + i; }

/* Between half the cell's count and all of it, new in every turn, and known to every rank. */
static int varying(int turn, int from, int to) {
  unsigned long long bits = (turn * 4099ull + from * MOST_RANKS + to + 1) * 0x9e3779b97f4a7c15u;
  return count - (unsigned)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9u >> 40) % (count / 2 + 1);
}

static int back_to_back(const int *counts, int *places) {
  int total = 0;
  FOR(r, p) places[r] = total, total += counts[r];
  return total;
}

static void varying_allreduce(const Side *side, int turn) {
  int n = varying(turn, 0, 0);
  rewrite(input, n, turn), side->Allreduce(input, output, n, MPI_DOUBLE, MPI_SUM, world);
}

static void varying_bcast(const Side *side, int turn) {
  int n = varying(turn, 0, 0);
  rewrite(output, me == 0 ? n : 0, turn), side->Bcast(output, n, MPI_DOUBLE, 0, world);
}

static void varying_alltoallv(const Side *side, int turn) {
  int sent[MOST_RANKS], starts[MOST_RANKS], counts[MOST_RANKS], places[MOST_RANKS];
  FOR(r, p) sent[r] = varying(turn, me, r), counts[r] = varying(turn, r, me);
  rewrite(input, back_to_back(sent, starts), turn), back_to_back(counts, places);
  side->Alltoallv(input, sent, starts, MPI_DOUBLE, output, counts, places, MPI_DOUBLE, world);
}

static void varying_gather(const Side *side, int turn, int has_root) {
  int counts[MOST_RANKS] = {0}, places[MOST_RANKS];
  FOR(r, p) counts[r] = varying(turn, r, 0);
  rewrite(input, counts[me], turn), back_to_back(counts, places);
  if (has_root) side->Gatherv(input, counts[me], MPI_DOUBLE, output, counts, places, MPI_DOUBLE, 0, world);
  else side->Allgatherv(input, counts[me], MPI_DOUBLE, output, counts, places, MPI_DOUBLE, world);
}

static void varying_allgatherv(const Side *side, int turn) { varying_gather(side, turn, 0); }
static void varying_gatherv(const Side *side, int turn) { varying_gather(side, turn, 1); }

static void strided_bcast(const Side *side, int turn) {
  rewrite(output, me == 0 ? 2 * count : 0, turn), side->Bcast(output, 1, strided, 0, world);
}

/* As ScaLAPACK does. */
static void fresh_type_bcast(const Side *side, int turn) {
  MPI_Datatype fresh;
  MPI_Type_vector(count / 4, 4, 8, MPI_DOUBLE, &fresh), MPI_Type_commit(&fresh);
  rewrite(output, me == 0 ? 2 * count : 0, turn), side->Bcast(output, 1, fresh, 0, world);
  MPI_Type_free(&fresh);
}

static void run_allgather(const Side *side, int turn) {
  rewrite(input, count, turn), side->Allgather(input, 1, run, output, 1, run, world);
}

static void subarray_alltoallw(const Side *side, int turn) {
  int ones[MOST_RANKS], zeros[MOST_RANKS];
  FOR(r, p) ones[r] = 1, zeros[r] = 0;
  rewrite(input, p * count, turn), side->Alltoallw(input, ones, zeros, columns, output, ones, zeros, columns, world);
}

static void short_lived(const Side *side, int turn) {
  MPI_Comm copy;
  side->Comm_dup(world, &copy);
  rewrite(input, count, turn), side->Allreduce(input, output, count, MPI_DOUBLE, MPI_SUM, copy);
  side->Comm_free(&copy);
}

static void minloc(const Side *side, int turn) {
  struct { double value; int rank; } *pairs = (void *)input;
  FOR(i, count / 2) pairs[i].value = (turn + me + i) % 3, pairs[i].rank = me;
  side->Allreduce(pairs, output, count / 2, MPI_DOUBLE_INT, MPI_MINLOC, world);
}

static void add(void *lefts, void *rights, int *n, MPI_Datatype *type) {
  (void)type;
  FOR(i, *n) ((double *)rights)[i] += ((double *)lefts)[i];
}

static void user_sum(const Side *side, int turn) {
  rewrite(input, count, turn), side->Allreduce(input, output, count, MPI_DOUBLE, users_sum, world);
}

static void iallreduce(const Side *side, int turn) {
  MPI_Request request;
  rewrite(input, count, turn), side->Iallreduce(input, output, count, MPI_DOUBLE, MPI_SUM, world, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void ibcast(const Side *side, int turn) {
  MPI_Request request;
  rewrite(output, me == 0 ? count : 0, turn), side->Ibcast(output, count, MPI_DOUBLE, 0, world, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void ialltoall(const Side *side, int turn) {
  MPI_Request request;
  rewrite(input, p * count, turn), side->Ialltoall(input, count, MPI_DOUBLE, output, count, MPI_DOUBLE, world, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Of all point-to-point calls, only those that start or free a request are intercepted. */
static void persistent_messages(const Side *side, int turn) {
  rewrite(input, count, turn), side->Start(&messages[0]), side->Start(&messages[1]);
  MPI_Waitall(2, messages, (MPI_Status[2]){0});
}

static void barrier(const Side *side, int turn) { (void)turn, side->Barrier(duplicate); }

static void allreduce(const Side *side, int turn) {
  rewrite(input, count, turn), side->Allreduce(input, output, count, MPI_DOUBLE, MPI_SUM, duplicate);
}

static void bcast(const Side *side, int turn) {
  rewrite(output, me == 0 ? count : 0, turn), side->Bcast(output, count, MPI_DOUBLE, 0, duplicate);
}

static void alltoall(const Side *side, int turn) {
  rewrite(input, p * count, turn), side->Alltoall(input, count, MPI_DOUBLE, output, count, MPI_DOUBLE, duplicate);
}

typedef struct {
  const char *habit, *name;
  void (*call)(const Side *, int turn);
  int sizes;
} Cell;

static const int SIZES_BYTES[] = {64, 2 << 10, 32 << 10, 256 << 10, 2 << 20};
static const Cell CELLS[] = {
    {"counts", "allreduce", varying_allreduce, 5}, {"counts", "bcast", varying_bcast, 5},
    {"counts", "alltoallv", varying_alltoallv, 5}, {"counts", "allgatherv", varying_allgatherv, 5},
    {"counts", "gatherv", varying_gatherv, 5},     {"types", "bcast", strided_bcast, 5},
    {"types", "allgather", run_allgather, 5},      {"types", "alltoallw", subarray_alltoallw, 5},
    {"fresh_types", "bcast", fresh_type_bcast, 5}, {"communicators", "allreduce", short_lived, 1},
    {"operations", "minloc", minloc, 5},           {"operations", "user_sum", user_sum, 5},
    {"nonblocking", "iallreduce", iallreduce, 5},  {"nonblocking", "ibcast", ibcast, 5},
    {"nonblocking", "ialltoall", ialltoall, 5},    {"messages", "start", persistent_messages, 1},
    {"plain", "barrier", barrier, 1},              {"plain", "allreduce", allreduce, 1},
    {"plain", "bcast", bcast, 1},                  {"plain", "alltoallv", varying_alltoallv, 1},
    {"malloc", "allreduce", allreduce, 5},         {"alloc_mem", "allreduce", allreduce, 5},
    {"malloc", "bcast", bcast, 5},                 {"alloc_mem", "bcast", bcast, 5},
    {"malloc", "alltoall", alltoall, 5},           {"alloc_mem", "alltoall", alltoall, 5},
};

/* Each rank's block of the alltoallw is a nearly square part of a matrix, beside the others'. */
static void make_handles(void) {
  int rows = 1;
  while (4 * rows * rows <= count) rows *= 2;
  MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &strided), MPI_Type_commit(&strided);
  MPI_Recv_init(output, count, MPI_DOUBLE, (me + p - 1) % p, 0, world, &messages[0]);
  MPI_Send_init(input, count, MPI_DOUBLE, (me + 1) % p, 0, world, &messages[1]);
  MPI_Type_contiguous(count, MPI_DOUBLE, &run), MPI_Type_commit(&run);
  FOR(r, p) {
    int width = count / rows, sizes[] = {rows, p * width}, part[] = {rows, width}, starts[] = {0, r * width};
    MPI_Type_create_subarray(2, sizes, part, starts, MPI_ORDER_C, MPI_DOUBLE, &columns[r]), MPI_Type_commit(&columns[r]);
  }
}

static void free_handles(void) {
  MPI_Type_free(&strided), MPI_Type_free(&run), MPI_Request_free(&messages[0]), MPI_Request_free(&messages[1]);
  FOR(r, p) MPI_Type_free(&columns[r]);
}

static double slowest(double seconds) {
  sides[NATIVE].Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, world);
  return seconds;
}

static double mean_seconds(const Cell *cell, int side, int first_turn, int calls) {
  slowest(0);
  double start = MPI_Wtime();
  FOR(call, calls) cell->call(&sides[side], first_turn + call);
  return slowest(MPI_Wtime() - start) / calls;
}

static void check(const Cell *cell) {
  size_t bytes = 2 * p * count * sizeof(double);
  void *first = malloc(bytes);
  FOR(side, SIDES) {
    memset(output, 0, bytes), cell->call(&sides[side], 7);
    if (side == 0) memcpy(first, output, bytes);
  }
  if (memcmp(first, output, bytes)) errx(1, "the two sides' %s differ, with %s", cell->name, cell->habit);
  free(first);
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const Cell *cell, int bytes) {
  double us[SIDES][LOOPS];
  count = bytes / sizeof(double);
  make_handles(), check(cell);
  int calls = 2;
  while (calls * mean_seconds(cell, NATIVE, 0, calls) < LOOP_SECONDS) calls *= 2;
  FOR(loop, LOOPS) FOR(turn, SIDES) {
    int side = (loop + turn) % SIDES;
    us[side][loop] = 1e6 * mean_seconds(cell, side, loop * calls, calls);
  }
  FOR(side, SIDES) qsort(us[side], LOOPS, sizeof(double), ascending);
  double tuned = us[TUNED][LOOPS / 2], native = us[NATIVE][LOOPS / 2];
  if (me == 0) printf("%s,%s,%d,%.3f,%.3f,%.3f\n", cell->habit, cell->name, bytes, tuned, native, native / tuned);
  free_handles();
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  world = MPI_COMM_WORLD, MPI_Comm_size(world, &p), MPI_Comm_rank(world, &me);
  if (p > MOST_RANKS) errx(2, "it takes at most %d ranks", MOST_RANKS);
  sides[TUNED] = (Side){FUNCTIONS(PRELOADED)}, sides[NATIVE] = (Side){FUNCTIONS(OWN)};
  MPI_Op_create(add, 1, &users_sum), MPI_Comm_dup(world, &duplicate);
  size_t bytes = 2 * p * MOST_COUNT * sizeof(double);
  double *ordinary = aligned_alloc(4096, 2 * bytes), *special;
  MPI_Alloc_mem(2 * bytes, MPI_INFO_NULL, &special);
  if (me == 0) puts("habit,collective,bytes,tuned_us,native_us,speedup");
  FOR(c, (int)(sizeof CELLS / sizeof *CELLS)) {
    input = strcmp(CELLS[c].habit, "alloc_mem") ? ordinary : special, output = input + bytes / sizeof(double);
    FOR(size, argc < 2 || strstr(argv[1], CELLS[c].habit) ? CELLS[c].sizes : 0) measure(&CELLS[c], SIZES_BYTES[size]);
  }
  MPI_Free_mem(special);
  return MPI_Finalize();
}
