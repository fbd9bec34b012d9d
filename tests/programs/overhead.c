/* What the preload library adds to a call that it passes on: MPI_X against the library's own, in turns.
 * Run it on one rank with a profile that says `native`, so that no other rank adds noise. */
#define _GNU_SOURCE
#include "../../bench/library.h"
#include "check.h"

enum { CALLS = 2000, BLOCKS = 201 };

int main(int argc, char **argv) {
  double in[64] = {0}, out[64], extra_ns[BLOCKS];
  __typeof__(MPI_Allreduce) *own = LIBRARY(Allreduce);
  MPI_Init(&argc, &argv);
  FOR(block, BLOCKS) {
    double start = MPI_Wtime();
    FOR(i, CALLS) MPI_Allreduce(in, out, 1 + i % 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double middle = MPI_Wtime();
    FOR(i, CALLS) own(in, out, 1 + i % 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    extra_ns[block] = (2 * middle - start - MPI_Wtime()) * 1e9 / CALLS;
  }
  printf("%.1f ns more for each allreduce that ends at native\n", median(extra_ns, BLOCKS));
  return MPI_Finalize();
}
