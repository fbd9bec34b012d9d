/* What MPI forbids, but Open MPI and MPICH let pass and programs rely on. */
#include "check.h"

static MPI_Comm world;
static int p, me;

/* Neighbours share their boundary points, which have one value. */
static void overlapping_blocks(int n) {
  int all_n = p * (n - 1) + 1, *own = ints(n), counts[p], places[p], zeros[p];
  FOR(i, n) own[i] = value(0, me * (n - 1) + i);
  FOR(r, p) counts[r] = n, places[r] = r * (n - 1), zeros[r] = 0;
  FOR(call, 3) {
    int *all = ints(all_n);
    if (call == 0) MPI_Allgatherv(own, n, MPI_INT, all, counts, places, MPI_INT, world);
    if (call == 1) MPI_Gatherv(own, n, MPI_INT, all, counts, places, MPI_INT, 0, world);
    if (call == 2) MPI_Alltoallv(own, counts, zeros, MPI_INT, all, counts, places, MPI_INT, world);
    FOR(i, call != 1 || me == 0 ? all_n : 0) CHECK(all[i] == value(0, i));
    release(all, all_n);
  }
  release(own, n);
}

/* A receiver gives the room that it has, and not the count that will come. */
static void room_to_spare(int n, int room) {
  int *own = values(me, p * n), counts[p], starts[p], rooms[p], places[p];
  FOR(r, p) counts[r] = n, starts[r] = r * n, rooms[r] = room, places[r] = r * room;
  FOR(call, 3) {
    int *all = ints(p * room), blocks[] = {1, me == 0 ? p : 0, p};
    if (call == 0) MPI_Scatterv(own, counts, starts, MPI_INT, all, room, MPI_INT, 0, world);
    if (call == 1) MPI_Gatherv(own, n, MPI_INT, all, rooms, places, MPI_INT, 0, world);
    if (call == 2) MPI_Alltoallv(own, counts, starts, MPI_INT, all, rooms, places, MPI_INT, world);
    FOR(r, blocks[call]) FOR(i, room) {
      CHECK(all[r * room + i] == (i < n ? value(r, call == 1 ? i : me * n + i) : UNTOUCHED));
    }
    release(all, p * room);
  }
  release(own, p * n);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  world = MPI_COMM_WORLD, p = size_of(world), me = rank_of(world);
  overlapping_blocks(3), overlapping_blocks(30000);
  room_to_spare(3, 5), room_to_spare(3, 30000), room_to_spare(20000, 30000);
  finish();
}
