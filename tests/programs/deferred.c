/* Twenty sums on each of three duplicates: small ones, large ones, and one large among small.
 * Then a sum of doubles, which must have the same bits every time. */
#include "check.h"

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  FOR(kind, 3) {
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    FOR(call, 20) {
      int n = kind == 1 || (kind == 2 && call == 5) ? 1 << 16 : 1 + kind, *data = values(rank_of(copy), n);
      MPI_Allreduce(MPI_IN_PLACE, data, n, MPI_INT, MPI_SUM, copy);
      FOR(i, n) CHECK(data[i] == sum_below(size_of(copy), i));
      release(data, n);
    }
    MPI_Comm_free(&copy);
  }
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  double terms[] = {1e16, 1, -1e16}, sums[20];
  FOR(call, 20) MPI_Allreduce(&terms[rank_of(copy) % 3], &sums[call], 1, MPI_DOUBLE, MPI_SUM, copy);
  FOR(call, 20) CHECK(sums[call] == sums[0]);
  finish();
}
