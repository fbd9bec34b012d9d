/* first_call bcast|dup|wildcard|ibarrier: a job's first communication, which a rank makes at once
 * if it lacks collsel. A wrong result says so. */
#include "check.h"

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD, copy;
  MPI_Request request;
  int me = rank_of(world), data = me == 0 ? value(0, 1) : 0;
  if (!strcmp(argv[1], "dup")) MPI_Comm_dup(world, &copy);
  if (!strcmp(argv[1], "ibarrier")) MPI_Ibarrier(world, &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (strcmp(argv[1], "wildcard")) MPI_Bcast(&data, 1, MPI_INT, 0, world);
  else if (me == 0) MPI_Send(&data, 1, MPI_INT, 1, 0, world);
  else MPI_Recv(&data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
  CHECK(data == value(0, 1));
  finish();
}
