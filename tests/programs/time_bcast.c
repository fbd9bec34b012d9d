/* Prints the size of a 2 MiB bcast and the median, in ms, of the slowest rank's time for it. */
#include "check.h"

enum { COUNT = 1 << 19, WARM_UP = 2, CALLS = 15 };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int *data = ints(COUNT), is_root = rank_of(MPI_COMM_WORLD) == 0;
  double ms[WARM_UP + CALLS];
  FOR(call, WARM_UP + CALLS) {
    FOR(i, is_root ? COUNT : 0) data[i] = i + call;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    MPI_Bcast(data, COUNT, MPI_INT, 0, MPI_COMM_WORLD);
    FOR(line, COUNT / 16) CHECK(data[16 * line] == 16 * line + call);
    ms[call] = (MPI_Wtime() - start) * 1e3;
    MPI_Allreduce(MPI_IN_PLACE, &ms[call], 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  if (is_root) printf("%zu,%.1f\n", COUNT * sizeof *data, median(ms + WARM_UP, CALLS));
  return MPI_Finalize();
}
