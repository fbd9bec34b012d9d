/* A serial program on the stand-ins of MUMPS, by their C names and their Fortran ones. */
#include <stdio.h>

int MPI_Init(int *, char ***), MPI_Comm_rank(int, int *), MPI_Finalize(void);
void mpi_init_(int *), mpi_barrier_(int *, int *), mpi_comm_size_(int *, int *, int *);

int main(int argc, char **argv) {
  int world = 0, rank = -1, size = 0, error = MPI_Init(&argc, &argv) | MPI_Comm_rank(world, &rank);
  if (!error) mpi_init_(&error), mpi_barrier_(&world, &error), mpi_comm_size_(&world, &size, &error);
  if (!error && rank == 0 && size == 1) puts("passed");
  return MPI_Finalize();
}
