/* Calls of 1 to 12 ints, in which one rank after another has a derived type, or is in place. A rank
 * that misjudged a size would wait in the library for ranks that are in collsel. */
#include "check.h"

/* Ranks settle on a rule for varying blocks after 16 calls, and then confer once in 64. */
enum { MOST = 12, REPEATS = 90 };

static void calls(int n, int p, int me, int root, MPI_Datatype type, MPI_Comm comm) {
  int *own = values(me, n * p), *all = ints(n * p), *one = ints(n);
  MPI_Gather(own, n, type, all, me == root ? n : 1, type, root, comm);
  FOR(i, me == root ? n * p : 0) CHECK(all[i] == value(i / n, i % n));
  MPI_Scatter(own, me == root ? n : 1, type, one, n, type, root, comm);
  FOR(i, n) CHECK(one[i] == value(root, me * n + i));
  MPI_Bcast(one, n, type, root, comm);
  FOR(i, n) CHECK(one[i] == value(root, root * n + i));
  MPI_Allgather(own, n, type, all, n, type, comm);
  FOR(i, n * p) CHECK(all[i] == value(i / n, i % n));
  MPI_Alltoall(own, n, type, all, n, type, comm);
  FOR(i, n * p) CHECK(all[i] == value(i / n, me * n + i % n));
  memcpy(one, own, n * sizeof(int));
  MPI_Reduce(me == 0 ? MPI_IN_PLACE : own, one, n, MPI_INT, MPI_SUM, 0, comm);
  FOR(i, me == 0 ? n : 0) CHECK(one[i] == sum_below(p, i));
  release(own, n * p), release(all, n * p), release(one, n);
}

/* Only the last rank's own block has `n` ints. */
static void varying_calls(int n, int p, int me, MPI_Datatype type, MPI_Comm comm) {
  int counts[p], places[p], lengths[p], mine = me == p - 1 ? n : 1;
  int *own = values(me, MOST * p), *all = ints(MOST * p), *one = ints(MOST);
  FOR(r, p) counts[r] = r == p - 1 ? n : 1, places[r] = r * MOST, lengths[r] = r == me ? mine : 1;
  MPI_Gatherv(own, mine, type, all, me == 0 ? counts : NULL, places, type, 0, comm);
  FOR(r, me == 0 ? p : 0) FOR(i, counts[r]) CHECK(all[places[r] + i] == value(r, i));
  /* Refused calls do not count. */
  CHECK(MPI_Gatherv(own, mine, type, all, counts, places, type, p, comm) != MPI_SUCCESS);
  CHECK(me == 0 || MPI_Gatherv(own, -1, type, NULL, NULL, NULL, type, 0, comm) != MPI_SUCCESS);
  MPI_Scatterv(own, me == 0 ? counts : NULL, places, type, one, mine, type, 0, comm);
  FOR(i, mine) CHECK(one[i] == value(0, places[me] + i));
  MPI_Alltoallv(own, lengths, places, type, all, lengths, places, type, comm);
  FOR(r, p) FOR(i, lengths[r]) CHECK(all[places[r] + i] == value(r, places[me] + i));
  release(own, MOST * p), release(all, MOST * p), release(one, MOST);
}

int main(int argc, char **argv) {
  MPI_Datatype derived;
  MPI_Init(&argc, &argv);
  int p = size_of(MPI_COMM_WORLD), me = rank_of(MPI_COMM_WORLD);
  MPI_Type_contiguous(1, MPI_INT, &derived), MPI_Type_commit(&derived);
  FOR(odd, p) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm), MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    FOR(n, MOST) calls(n + 1, p, me, n % p, me == odd ? derived : MPI_INT, comm);
    FOR(turn, 3 * REPEATS) varying_calls(turn / REPEATS == 1 ? MOST : 2, p, me, me == odd ? derived : MPI_INT, comm);
    MPI_Comm_free(&comm);
  }
  finish();
}
