/* Twenty sums on each of three duplicates: small ones, large ones, and one large among small. */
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
  finish();
}
