/* What MPI forbids or leaves open, but libraries let pass and programs rely on. Open MPI refuses only
 * the alltoallv with room to spare and one of the skipped calls, and MPICH only the exscan. */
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

/* A rank that has nothing to do with a call of no data stays out of it. */
static void skipped_calls(MPI_Comm comm) {
  int zeros[p], *a = ints(1), *b = ints(1);
  FOR(r, p) zeros[r] = 0;
  FOR(round, 40) {
    if (me != round % 2) {
      MPI_Gatherv(a, 0, MPI_INT, b, zeros, zeros, MPI_INT, 0, comm);
      MPI_Scatterv(a, zeros, zeros, MPI_INT, b, 0, MPI_INT, 0, comm);
      MPI_Allgatherv(a, 0, MPI_INT, b, zeros, zeros, MPI_INT, comm);
      MPI_Alltoallv(a, zeros, zeros, MPI_INT, b, zeros, zeros, MPI_INT, comm);
      MPI_Reduce_scatter(a, b, zeros, MPI_INT, MPI_SUM, comm);
      MPI_Bcast(NULL, 0, MPI_INT, 0, comm);
    }
    counts_its_ranks(comm, p);
  }
  release(a, 1), release(b, 1);
}

static void no_buffer_for_no_result(int n) {
  int *own = values(me, n), *sums = me == 0 ? NULL : ints(n);
  FOR(call, 2) MPI_Exscan(own, sums, n, MPI_INT, MPI_SUM, world);
  FOR(i, n) CHECK(own[i] == value(me, i) && (me == 0 || sums[i] == sum_below(me, i)));
}

static void input_stays_beyond_the_result(int n) {
  int *data = values(me, p * n);
  MPI_Reduce_scatter_block(MPI_IN_PLACE, data, n, MPI_INT, MPI_SUM, world);
  FOR(i, p * n) CHECK(data[i] == (i < n ? sum_below(p, me * n + i) : value(me, i)));
  release(data, p * n);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  world = MPI_COMM_WORLD, p = size_of(world), me = rank_of(world);
  overlapping_blocks(3), overlapping_blocks(30000);
  room_to_spare(3, 5), room_to_spare(3, 30000), room_to_spare(20000, 30000);
  no_buffer_for_no_result(3), no_buffer_for_no_result(30000);
  input_stays_beyond_the_result(3), input_stays_beyond_the_result(30000);
  MPI_Comm copy;
  MPI_Comm_dup(world, &copy), skipped_calls(copy), skipped_calls(world), MPI_Comm_free(&copy);
  MPI_Comm_split(world, 0, me, &copy), skipped_calls(copy), MPI_Comm_free(&copy);
  finish();
}
