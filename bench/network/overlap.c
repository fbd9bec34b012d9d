/* How much computation an allreduce of 2 MiB hides, through collsel and in the library. Prints CSV.
 *
 * Each side computes for as long as its own call takes alone. The overlap is the share of that time
 * that is saved by doing both at once: 1 is perfect, and 0 is none. The computation is a fixed amount
 * of work, so what a progress thread takes from its core counts against the overlap. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

#include "../library.h"

enum { COUNT = 1 << 18, REPEATS = 21, CALIBRATION_STEPS = 1 << 22 };

static double input[COUNT], output[COUNT], steps_per_s;
static __typeof__(MPI_Iallreduce) *sides[2];
static int rank, size;

static void compute(double steps) {
  volatile double sum = 0;
  for (long step = 0; step < steps; step++) sum += 1;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times) {
  qsort(times, REPEATS, sizeof *times, ascending);
  return times[REPEATS / 2];
}

/* The slowest rank's time for one call, with `tests` spread over its computation. */
static double time_call(int side, double compute_s, int tests) {
  static int round;
  MPI_Request request;
  round++;
  for (int i = 0; i < COUNT; i++) input[i] = round;
  LIBRARY(Barrier)(MPI_COMM_WORLD);
  double time_s = -MPI_Wtime();
  sides[side](input, output, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
  for (int slice = 0, is_done; slice <= tests; slice++) {
    compute(compute_s * steps_per_s / (tests + 1));
    if (slice < tests) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  time_s += MPI_Wtime();
  for (int i = 0; i < COUNT; i++)
    if (output[i] != (double)round * size) errx(1, "the sum is wrong");
  LIBRARY(Allreduce)(MPI_IN_PLACE, &time_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time_s;
}

/* Each side's median, with the sides taking turns. */
static void time_both(const double compute_s[2], int tests, double medians_s[2]) {
  double times_s[2][REPEATS];
  for (int repeat = 0; repeat < REPEATS; repeat++)
    for (int side = 0; side < 2; side++) times_s[side][repeat] = time_call(side, compute_s[side], tests);
  for (int side = 0; side < 2; side++) medians_s[side] = median(times_s[side]);
}

int main(int argc, char **argv) {
  double times_s[REPEATS], alone_s[2], both_s[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  sides[0] = MPI_Iallreduce, sides[1] = LIBRARY(Iallreduce);
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    times_s[repeat] = -MPI_Wtime();
    compute(CALIBRATION_STEPS);
    times_s[repeat] += MPI_Wtime();
  }
  steps_per_s = CALIBRATION_STEPS / median(times_s);

  if (rank == 0) puts("side,tests,alone_us,with_computation_us,overlap");
  time_both((double[]){0, 0}, 0, alone_s);
  for (int tests = 0; tests <= 32; tests += 32) {
    time_both(alone_s, tests, both_s);
    for (int side = 0; side < 2 && rank == 0; side++)
      printf("%s,%d,%.1f,%.1f,%.2f\n", side ? "library" : "collsel", tests, 1e6 * alone_s[side],
             1e6 * both_s[side], 2 - both_s[side] / alone_s[side]);
  }
  return MPI_Finalize();
}
