/* Broadcasts one item of a type that has gaps and over 2 GiB of data. Each rank needs 5 GiB. */
#include "check.h"

int main(int argc, char **argv) {
  enum { RUNS = 3, RUN = 180000000, STRIDE = RUN + 1 };
  MPI_Init(&argc, &argv);
  int me = rank_of(MPI_COMM_WORLD), *data = me == 0 ? values(0, RUNS * STRIDE) : ints(RUNS * STRIDE);
  MPI_Datatype huge;
  MPI_Type_vector(RUNS, RUN, STRIDE, MPI_INT, &huge), MPI_Type_commit(&huge);
  MPI_Bcast(data, 1, huge, 0, MPI_COMM_WORLD);
  FOR(i, RUNS * STRIDE) CHECK(data[i] == (me == 0 || i % STRIDE < RUN ? value(0, i) : UNTOUCHED));
  MPI_Type_free(&huge), release(data, RUNS * STRIDE);
  finish();
}
