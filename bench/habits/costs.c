/* costs CASE: does one thing, and prints the seconds that it took and the peak memory of the
 * largest rank. Launch it with collsel and without, in turns.
 *
 *   vector, struct   a bcast of 256 MiB, as every other double or as a struct without gaps
 *   irregular        the first bcast of a type of four million blocks, of one or two doubles
 *   subarrays        an alltoallw of 256 MiB
 *   communicators    2,000 live duplicates, each with 40 allreduces
 *   threads          eight threads a rank, each making, using and freeing 200 communicators
 *   one-sided        30,000 atomic additions, each flushed, at a rank that waits in a barrier
 *   start            nothing: the seconds are those of MPI_Init */
#include <err.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define FOR(index, count) for (int index = 0; index < (count); index++)

enum { DOUBLES = (256 << 20) / sizeof(double), THREADS = 8 };

static int p, me;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double *filled(size_t count) {
  double *data = malloc(count * sizeof(double));
  for (size_t i = 0; i < count; i++) data[i] = me + 1;
  return data;
}

static void bcast(MPI_Datatype type, int count, size_t doubles) {
  double *data = filled(doubles);
  MPI_Type_commit(&type), MPI_Bcast(data, count, type, 0, MPI_COMM_WORLD), MPI_Type_free(&type);
  if (data[doubles - 2] != 1) errx(1, "the bcast is wrong");
}

static void irregular(void) {
  int blocks = 4 << 20, *lengths = malloc(blocks * sizeof(int)), *places = malloc(blocks * sizeof(int));
  MPI_Datatype type;
  FOR(b, blocks) lengths[b] = 1 + __builtin_parity(b), places[b] = 3 * b + 1;
  MPI_Type_indexed(blocks, lengths, places, MPI_DOUBLE, &type), bcast(type, 1, 3ul * blocks);
}

static void subarrays(void) {
  int rows = 4096, width = DOUBLES / rows / p, ones[p], zeros[p];
  double *input = filled(DOUBLES), *output = filled(DOUBLES);
  MPI_Datatype types[p];
  FOR(r, p) {
    int sizes[] = {rows, p * width}, part[] = {rows, width}, starts[] = {0, r * width};
    MPI_Type_create_subarray(2, sizes, part, starts, MPI_ORDER_C, MPI_DOUBLE, &types[r]), MPI_Type_commit(&types[r]);
    ones[r] = 1, zeros[r] = 0;
  }
  MPI_Alltoallw(input, ones, zeros, types, output, ones, zeros, types, MPI_COMM_WORLD);
  FOR(r, p) {
    if (output[r * width] != r + 1) errx(1, "the alltoallw is wrong");
    MPI_Type_free(&types[r]);
  }
}

static void use(MPI_Comm comm, int calls) {
  FOR(call, calls) {
    int ranks = 1;
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, comm);
    if (ranks != p) errx(1, "the allreduce is wrong");
  }
}

static void *make_use_and_free(void *parent) {
  MPI_Comm made;
  FOR(round, 200) MPI_Comm_dup(*(MPI_Comm *)parent, &made), use(made, 1), MPI_Comm_free(&made);
  return NULL;
}

static void threads(void) {
  MPI_Comm parents[THREADS];
  pthread_t all[THREADS];
  FOR(t, THREADS) MPI_Comm_dup(MPI_COMM_WORLD, &parents[t]);
  FOR(t, THREADS) pthread_create(&all[t], NULL, make_use_and_free, &parents[t]);
  FOR(t, THREADS) pthread_join(all[t], NULL), MPI_Comm_free(&parents[t]);
}

static void one_sided(void) {
  enum { ADDITIONS = 30000 };
  static long sum;
  long before;
  MPI_Win window;
  MPI_Win_create(&sum, sizeof sum, sizeof sum, MPI_INFO_NULL, MPI_COMM_WORLD, &window), MPI_Win_lock_all(0, window);
  FOR(done, me == 1 ? ADDITIONS : 0) {
    MPI_Fetch_and_op(&(long){1}, &before, MPI_LONG, 0, 0, MPI_SUM, window), MPI_Win_flush(0, window);
    if (before != done) errx(1, "the sum is wrong");
  }
  MPI_Barrier(MPI_COMM_WORLD), MPI_Win_unlock_all(window), MPI_Win_free(&window);
}

int main(int argc, char **argv) {
  const char *name = argc == 2 ? argv[1] : "";
  double start = now();
  int level, lengths[] = {1, 2};
  MPI_Aint places[] = {0, sizeof(double)};
  MPI_Datatype type, parts[] = {MPI_DOUBLE, MPI_INT};
  MPI_Comm copy;
  MPI_Init_thread(&argc, &argv, strcmp(name, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_size(MPI_COMM_WORLD, &p), MPI_Comm_rank(MPI_COMM_WORLD, &me);
  if (strcmp(name, "start")) start = now();

  if (!strcmp(name, "vector")) MPI_Type_vector(DOUBLES, 1, 2, MPI_DOUBLE, &type), bcast(type, 1, 2ul * DOUBLES);
  else if (!strcmp(name, "struct")) MPI_Type_create_struct(2, lengths, places, parts, &type), bcast(type, DOUBLES / 2, DOUBLES);
  else if (!strcmp(name, "irregular")) irregular();
  else if (!strcmp(name, "subarrays")) subarrays();
  else if (!strcmp(name, "communicators")) FOR(i, 2000) MPI_Comm_dup(MPI_COMM_WORLD, &copy), use(copy, 40);
  else if (!strcmp(name, "threads")) threads();
  else if (!strcmp(name, "one-sided")) one_sided();
  else if (strcmp(name, "start")) errx(2, "name a case: vector, struct, irregular, subarrays, communicators, threads, one-sided or start");

  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  double costs[] = {now() - start, usage.ru_maxrss / 1024.0};
  MPI_Allreduce(MPI_IN_PLACE, costs, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (me == 0) printf("%.4f,%.1f\n", costs[0], costs[1]);
  return MPI_Finalize();
}
