/* learning CALLS BYTES [bcast|allreduce]: repeats one call on rewritten data, and prints the slowest rank's mean
 * time in microseconds, over all calls and over the last fifth. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  long calls = atol(argv[1]), last = calls / 5;
  int count = atoi(argv[2]) / sizeof(double), reduces = argc > 3 && !strcmp(argv[3], "allreduce"), me;
  double *data = calloc(2 * count, sizeof(double)), start = MPI_Wtime(), late_start = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  for (long call = 0; call < calls; call++) {
    if (call == calls - last) MPI_Barrier(MPI_COMM_WORLD), late_start = MPI_Wtime();
    for (int i = 0; (reduces || me == 0) && i < count; i++) data[i] = call + i;
    if (reduces) MPI_Allreduce(data, data + count, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    else MPI_Bcast(data, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (data[(1 + reduces) * count - 1] != call + count - 1) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  double us[] = {1e6 * (MPI_Wtime() - start) / calls, 1e6 * (MPI_Wtime() - late_start) / last};
  MPI_Allreduce(MPI_IN_PLACE, us, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (me == 0) printf("%.3f,%.3f\n", us[0], us[1]);
  return MPI_Finalize();
}
