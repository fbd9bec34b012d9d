/* The calls of src/bin/counted-calls.rs, from C. */
#include "check.h"
#include <unistd.h>

enum { HEAD_START_US = 3000 };

static double input = 1, output;

static int allreduce(void) { return MPI_Allreduce(&input, &output, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }
static int barrier(void) { return MPI_Barrier(MPI_COMM_WORLD); }
static int bcast_root(void) { return MPI_Bcast(&input, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); }
static int bcast_leaf(void) { return MPI_Bcast(&input, 1, MPI_DOUBLE, 1, MPI_COMM_WORLD); }

__attribute__((noinline)) void counted(int (*call)(void)) { CHECK(call() == MPI_SUCCESS); }

int main(int argc, char **argv) {
  int (*calls[])(void) = {allreduce, barrier, bcast_root, bcast_leaf};
  MPI_Init(&argc, &argv);
  CHECK(argc == 2);
  FOR(which, 4) FOR(i, atoi(argv[1])) {
    if (rank_of(MPI_COMM_WORLD) == 0) usleep(HEAD_START_US);
    counted(calls[which]);
  }
  return MPI_Finalize();
}
