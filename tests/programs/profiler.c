/* A PMPI tool, which has rank 0 say what it saw. */
#include <mpi.h>
#include <stdio.h>

static int starts, sums;

int MPI_Init(int *count, char ***arguments) { return starts++, PMPI_Init(count, arguments); }

int MPI_Allreduce(const void *input, void *output, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return sums++, PMPI_Allreduce(input, output, count, type, op, comm);
}

int MPI_Finalize(void) {
  int rank;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) fprintf(stderr, "profiler: %d start, %d sums\n", starts, sums);
  return PMPI_Finalize();
}
