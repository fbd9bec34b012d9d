/* What the C programs share. They compute what they expect: no MPI library is the oracle. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __func__, __LINE__))
#define FOR(index, count) for (int index = 0; index < (count); index++)

enum { GUARD = 16, UNTOUCHED = -77 };

static inline void fail(const char *condition, const char *function, int line) {
  fprintf(stderr, "FAILED in %s, line %d: %s\n", function, line, condition);
  MPI_Abort(MPI_COMM_WORLD, 3);
}

static inline int rank_of(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

static inline int size_of(MPI_Comm comm) {
  int size;
  MPI_Comm_size(comm, &size);
  return size;
}

/* Data that varies by rank and by index. */
static inline int value(int rank, int index) { return (rank + 1) * 1009 + index % 9973 * (rank + 2); }

static inline int sum_below(int ranks, int index) {
  int sum = 0;
  FOR(rank, ranks) sum += value(rank, index);
  return sum;
}

/* Untouched ints between guards. */
static inline int *ints(int count) {
  int *all = (int *)malloc((count + 2 * GUARD) * sizeof(int));
  FOR(i, count + 2 * GUARD) all[i] = UNTOUCHED;
  return all + GUARD;
}

static inline int *values(int rank, int count) {
  int *data = ints(count);
  FOR(i, count) data[i] = value(rank, i);
  return data;
}

static inline void release(int *data, int count) {
  FOR(i, GUARD) CHECK(data[-1 - i] == UNTOUCHED && data[count + i] == UNTOUCHED);
  free(data - GUARD);
}

static inline void counts_its_ranks(MPI_Comm comm, int expected) {
  int one = 1, ranks = 0;
  MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, comm);
  CHECK(ranks == expected);
}

/* Sums whose value depends on the bracketing must still be the same on every rank. */
static inline void same_bits_everywhere(MPI_Comm comm, int count) {
  double terms[] = {1e16, 1, -1e16, 1}, *sums = (double *)ints(2 * count), *first = (double *)ints(2 * count);
  FOR(i, count) sums[i] = terms[(rank_of(comm) + i) % 4];
  MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_DOUBLE, MPI_SUM, comm);
  memcpy(first, sums, count * sizeof(double));
  MPI_Bcast(first, count, MPI_DOUBLE, 0, comm);
  CHECK(memcmp(first, sums, count * sizeof(double)) == 0);
  release((int *)sums, 2 * count), release((int *)first, 2 * count);
}

static inline int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *values, int count) {
  qsort(values, count, sizeof *values, ascending);
  return values[count / 2];
}

static inline void finish(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank_of(MPI_COMM_WORLD) == 0) puts("passed");
  MPI_Finalize();
}
