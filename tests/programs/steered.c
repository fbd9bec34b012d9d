/* steered SECONDS [late|drift|traps|killed]: checked calls of changing sizes, for --learn and --compare.
 * It says in how many calls the bits of a sum of floats were not those of the first. */
#define _GNU_SOURCE
#include <fenv.h>
#include <signal.h>

#include "check.h"

enum { LONG = 20000, MOST_RANKS = 16 };

static void work(double seconds) {
  for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) {}
}

static void calls(MPI_Comm comm, int turn, int *data, int *sums) {
  int p = size_of(comm), me = rank_of(comm), n = LONG + turn % 7, root = turn % p;
  FOR(i, n) data[i] = value(me, i + turn);
  MPI_Allreduce(data, sums, n, MPI_INT, MPI_SUM, comm);
  CHECK(sums[0] == sum_below(p, turn) && sums[n - 1] == sum_below(p, n - 1 + turn));
  MPI_Request request;
  int one = 1, ranks = 0;
  MPI_Iallreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, comm, &request);
  MPI_Bcast(data, n, MPI_INT, root, comm);
  CHECK(data[n - 1] == value(root, n - 1 + turn));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(ranks == p);
  int sent[MOST_RANKS], counts[MOST_RANKS], places[MOST_RANKS];
  FOR(r, p) sent[r] = 1 + (me + 2 * r + turn) % 5 * 200, counts[r] = 1 + (r + 2 * me + turn) % 5 * 200, places[r] = 1000 * r;
  FOR(r, p) data[places[r] + sent[r] - 1] = 100 * me + r;
  MPI_Alltoallv(data, sent, places, MPI_INT, sums, counts, places, MPI_INT, comm);
  FOR(r, p) CHECK(sums[places[r] + counts[r] - 1] == 100 * r + me);
  /* Its mean block lies now below a power of two, and now on it. */
  FOR(r, p) counts[r] = 64 - turn % 2, places[r] = 64 * r;
  data[0] = me;
  MPI_Allgatherv(data, counts[me], MPI_INT, sums, counts, places, MPI_INT, comm);
  FOR(r, p) CHECK(sums[places[r]] == r);
}

int main(int argc, char **argv) {
  const char *habit = argc > 2 ? argv[2] : "";
  MPI_Init(&argc, &argv);
  if (!strcmp(habit, "traps")) feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  MPI_Comm world = MPI_COMM_WORLD, reversed;
  int me = rank_of(world), *data = ints(LONG + 7), *sums = ints(LONG + 7), goes_on = 1, changes = 0;
  MPI_Comm_split(world, 0, -me, &reversed);
  MPI_Scan(&me, sums, 1, MPI_INT, MPI_SUM, world);
  static double terms[LONG], first[LONG], floats[LONG];
  FOR(i, LONG) terms[i] = (double[]){1e16, 1, -1e16, 1}[(me + i) % 4];
  double start = MPI_Wtime(), seconds = atof(argv[1]);
  for (int turn = 0; goes_on; turn++) {
    if (!strcmp(habit, "late") && me == 1) work(1e-3);
    if (!strcmp(habit, "drift")) work(1e-3 * (me + 1) * (MPI_Wtime() - start) / seconds);
    calls(turn % 3 ? world : reversed, turn, data, sums);
    MPI_Allreduce(terms, turn ? floats : first, LONG / 4, MPI_DOUBLE, MPI_SUM, world);
    changes += turn && memcmp(first, floats, sizeof first);
    goes_on = turn < 200 || MPI_Wtime() - start < seconds;
    MPI_Bcast(&goes_on, 1, MPI_INT, 0, world);
  }
  if (me == 0) fprintf(stderr, "the bits changed in %d calls\n", changes);
  if (!strcmp(habit, "killed")) work(1.5), raise(SIGKILL);
  finish();
}
