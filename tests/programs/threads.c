/* OpenMP threads that make collective calls: at once on their own communicators, or in turns. */
#include <omp.h>

#include "check.h"

static void sum(MPI_Comm comm, int count) {
  int *data = values(rank_of(comm), count);
  MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_INT, MPI_SUM, comm);
  FOR(i, count) CHECK(data[i] == sum_below(size_of(comm), i));
  release(data, count);
}

int main(int argc, char **argv) {
  int at_once = strcmp(argv[1], "multiple") == 0, level;
  MPI_Comm comms[3];
  MPI_Init_thread(&argc, &argv, at_once ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &level);
  FOR(thread, 3) MPI_Comm_dup(MPI_COMM_WORLD, &comms[thread]);
#pragma omp parallel num_threads(3)
  FOR(round, 20) {
    int thread = omp_get_thread_num();
    if (at_once) {
      sum(comms[thread], 1 + thread + 2000 * round);
    } else {
      if (thread == round % 3) sum(comms[0], 1 + 2000 * round);
#pragma omp barrier
    }
  }
  finish();
}
