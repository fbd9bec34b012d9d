/* The four collectives with private counts, in which only the last rank has a long block, and only
 * it and rank 0 know that: long and short in turns, then 100 short, then 100 long. */
#include "check.h"

enum { SHORT = 2, LONG = 3000 };

static void calls(int longest) {
  MPI_Comm world = MPI_COMM_WORLD;
  int p = size_of(world), me = rank_of(world), counts[p], places[p], bytes[p];
  int *own = values(me, p * LONG), *all = ints(p * LONG);
  MPI_Datatype types[p];
  FOR(r, p) counts[r] = r * me == 0 && r + me == p - 1 ? longest : 1, places[r] = r * LONG, bytes[r] = 4 * places[r], types[r] = MPI_INT;
  FOR(call, 4) {
    FOR(i, p * LONG) all[i] = UNTOUCHED;
    if (call == 0) MPI_Gatherv(own, counts[0], MPI_INT, all, counts, places, MPI_INT, 0, world);
    if (call == 1) MPI_Scatterv(own, counts, places, MPI_INT, all, counts[0], MPI_INT, 0, world);
    if (call == 2) MPI_Alltoallv(own, counts, places, MPI_INT, all, counts, places, MPI_INT, world);
    if (call == 3) MPI_Alltoallw(own, counts, bytes, types, all, counts, bytes, types, world);
    FOR(r, call == 0 ? (me == 0) * p : call == 1 ? 1 : p) FOR(i, counts[r]) {
      CHECK(all[places[r] + i] == value(r, (call > 0) * places[me] + i));
    }
  }
  release(own, p * LONG), release(all, p * LONG);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  FOR(round, 240) calls((round < 40 ? round % 2 == 0 : round >= 140) ? LONG : SHORT);
  finish();
}
