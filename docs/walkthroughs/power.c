/* The largest eigenvalue of a band matrix, by power iteration. Each rank has some of its columns. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { ROWS = 4096, STEPS = 100000 };
static double x[ROWS], part[ROWS];

int main(void) {
  int rank, ranks;
  double norm = 1;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int first = rank * ROWS / ranks, end = (rank + 1) * ROWS / ranks;
  for (int i = 0; i < ROWS; i++) x[i] = 1;

  for (int step = 0; step < STEPS; step++) {
    double scale = 1 / norm, squares = 0;
    for (int i = 0; i < ROWS; i++) part[i] = 0;
    for (int i = first; i < end; i++) {
      part[i] += (2 + (double)i / ROWS) * scale * x[i];
      part[(i + 1) % ROWS] += scale * x[i];
    }
    MPI_Allreduce(part, x, ROWS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = first; i < end; i++) squares += x[i] * x[i];
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    norm = sqrt(squares);
  }
  if (rank == 0) printf("eigenvalue %.6f\n", norm);
  return MPI_Finalize();
}
