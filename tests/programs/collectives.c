/* Every collective, at every root, in place and not, with the arguments that MPI ignores as junk. */
#include <unistd.h>

#include "check.h"

#define JUNK -99, MPI_DATATYPE_NULL

static void rooted(MPI_Comm comm, int n, int root, int in_place) {
  int p = size_of(comm), me = rank_of(comm), at_root = me == root;
  int *own = values(me, n), *all = ints(p * n);
  in_place &= at_root;

  MPI_Bcast(own, n, MPI_INT, root, comm);
  FOR(i, n) CHECK(own[i] == value(root, i));
  FOR(i, n) own[i] = value(me, i), all[i] = in_place ? own[i] : UNTOUCHED;
  MPI_Reduce(in_place ? MPI_IN_PLACE : own, at_root ? all : NULL, n, MPI_INT, MPI_SUM, root, comm);
  FOR(i, n) CHECK(!at_root || all[i] == sum_below(p, i));

  FOR(i, p * n) all[i] = in_place && i / n == me ? own[i % n] : UNTOUCHED;
  if (in_place) MPI_Gather(MPI_IN_PLACE, JUNK, all, n, MPI_INT, root, comm);
  else if (at_root) MPI_Gather(own, n, MPI_INT, all, n, MPI_INT, root, comm);
  else MPI_Gather(own, n, MPI_INT, NULL, JUNK, root, comm);
  FOR(i, p * n) CHECK(!at_root || all[i] == value(i / n, i % n));

  FOR(i, n * !in_place) own[i] = UNTOUCHED;
  if (in_place) MPI_Scatter(all, n, MPI_INT, MPI_IN_PLACE, JUNK, root, comm);
  else if (at_root) MPI_Scatter(all, n, MPI_INT, own, n, MPI_INT, root, comm);
  else MPI_Scatter(NULL, JUNK, own, n, MPI_INT, root, comm);
  FOR(i, n) CHECK(own[i] == value(me, i));
  release(own, n), release(all, p * n);
}

static void reductions(MPI_Comm comm, int n, int in_place) {
  int p = size_of(comm), me = rank_of(comm), counts[p], first = 0, total = 0;
  int *own = values(me, p * n), *out = ints(p * n);
  const void *from = in_place ? MPI_IN_PLACE : own;
  FOR(r, p) counts[r] = r % 2 ? 0 : n, first += r < me ? counts[r] : 0, total += counts[r];
  FOR(call, 5) {
    FOR(i, p * n) out[i] = in_place ? own[i] : UNTOUCHED;
    if (call == 0) MPI_Allreduce(from, out, n, MPI_INT, MPI_SUM, comm);
    if (call == 1) MPI_Scan(from, out, n, MPI_INT, MPI_SUM, comm);
    if (call == 2) MPI_Exscan(from, out, n, MPI_INT, MPI_SUM, comm);
    if (call == 3) MPI_Reduce_scatter_block(from, out, n, MPI_INT, MPI_SUM, comm);
    if (call == 4) MPI_Reduce_scatter(from, out, counts, MPI_INT, MPI_SUM, comm);
    int ranks[] = {p, me + 1, me, p, p}, start[] = {0, 0, 0, me * n, first};
    int length[] = {n, n, me ? n : 0, n, counts[me]};
    FOR(i, length[call]) CHECK(out[i] == sum_below(ranks[call], start[call] + i));
  }
  release(own, p * n), release(out, p * n);
}

static void exchanges(MPI_Comm comm, int n, int in_place) {
  int p = size_of(comm), me = rank_of(comm), *own = values(me, p * n), *all = ints(p * n);
  FOR(i, n * in_place) all[me * n + i] = own[i];
  if (in_place) MPI_Allgather(MPI_IN_PLACE, JUNK, all, n, MPI_INT, comm);
  else MPI_Allgather(own, n, MPI_INT, all, n, MPI_INT, comm);
  FOR(i, p * n) CHECK(all[i] == value(i / n, i % n));

  FOR(i, p * n) all[i] = in_place ? own[i] : UNTOUCHED;
  if (in_place) MPI_Alltoall(MPI_IN_PLACE, JUNK, all, n, MPI_INT, comm);
  else MPI_Alltoall(own, n, MPI_INT, all, n, MPI_INT, comm);
  FOR(i, p * n) CHECK(all[i] == value(i / n, me * n + i % n));
  release(own, p * n), release(all, p * n);
}

/* Blocks of 0, 1 and n, in reverse order with gaps, at displacements that are all negative. */
static void uneven(MPI_Comm comm, int n, int root, int in_place) {
  int p = size_of(comm), me = rank_of(comm), room = p * (n + 2), lengths[] = {0, 1, n};
  int counts[p], pairs[p], places[p], bytes[p], *own = values(me, room), *store = ints(room);
  int *all = store + room, at_root = me == root;
  MPI_Datatype types[p];
  FOR(r, p) {
    counts[r] = lengths[r % 3], pairs[r] = lengths[(r + me) % 3];
    places[r] = -(r + 1) * (n + 2), bytes[r] = places[r] * (int)sizeof(int), types[r] = MPI_INT;
  }
  FOR(call, 4) {
    int swaps = call >= 2, here = in_place && (call != 1 || at_root);
    FOR(i, room) store[i] = UNTOUCHED;
    FOR(r, p) FOR(i, here && swaps ? pairs[r] : 0) all[places[r] + i] = own[room + places[r] + i];
    FOR(i, here && !swaps ? counts[me] : 0) all[places[me] + i] = own[i];
    const void *from = here ? MPI_IN_PLACE : swaps ? own + room : own;
    const int *sent = here ? NULL : pairs;
    if (call == 0) MPI_Allgatherv(from, counts[me], MPI_INT, all, counts, places, MPI_INT, comm);
    if (call == 1) MPI_Gatherv(from, counts[me], MPI_INT, all, at_root ? counts : NULL, places, MPI_INT, root, comm);
    if (call == 2) MPI_Alltoallv(from, sent, places, MPI_INT, all, pairs, places, MPI_INT, comm);
    if (call == 3) MPI_Alltoallw(from, sent, bytes, types, all, pairs, bytes, types, comm);
    FOR(r, p) FOR(i, n + 2) {
      int filled = call == 1 && !at_root ? 0 : swaps ? pairs[r] : counts[r];
      CHECK(all[places[r] + i] == (i < filled ? value(r, swaps ? room + places[me] + i : i) : UNTOUCHED));
    }
  }
  FOR(i, room) store[i] = UNTOUCHED;
  void *to = in_place && at_root ? MPI_IN_PLACE : store;
  MPI_Scatterv(own + room, at_root ? counts : NULL, places, MPI_INT, to, counts[me], MPI_INT, root, comm);
  FOR(i, to == store ? counts[me] : 0) CHECK(store[i] == value(root, room + places[me] + i));
  release(own, room), release(store, room);
}

/* Nobody leaves a barrier before a late rank has come. */
static void late_arrivals(MPI_Comm comm) {
  FOR(late, size_of(comm)) {
    double start = MPI_Wtime();
    MPI_Barrier(comm);
    if (rank_of(comm) == late) usleep(22000);
    MPI_Barrier(comm);
    CHECK(MPI_Wtime() - start >= 0.02);
  }
}

static void same_bits_everywhere(MPI_Comm comm) {
  double terms[] = {1e16, 1, -1e16, 1}, sum, first;
  MPI_Allreduce(&terms[rank_of(comm) % 4], &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
  first = sum;
  MPI_Bcast(&first, 1, MPI_DOUBLE, 0, comm);
  CHECK(memcmp(&first, &sum, sizeof sum) == 0);
}

static void nothing_from_nowhere(MPI_Comm comm) {
  MPI_Bcast(NULL, 0, MPI_INT, 0, comm);
  MPI_Allreduce(NULL, NULL, 0, MPI_INT, MPI_SUM, comm);
  MPI_Reduce(NULL, NULL, 0, MPI_INT, MPI_SUM, 0, comm);
  MPI_Alltoall(NULL, 0, MPI_INT, NULL, 0, MPI_INT, comm);
  MPI_Gather(NULL, 0, MPI_INT, NULL, 0, MPI_INT, 0, comm);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int p = size_of(MPI_COMM_WORLD), me = rank_of(MPI_COMM_WORLD), counts[] = {0, 1, p - 1, p + 1, 1001, 40001};
  MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_NULL};
  /* Even ranks and then odd ones, which deals the ranks of a node round-robin. */
  MPI_Comm_split(MPI_COMM_WORLD, 0, me % 2 * p + me, &comms[1]);
  FOR(c, 2) {
    FOR(k, 6) FOR(in_place, 2) {
      reductions(comms[c], counts[k], in_place);
      exchanges(comms[c], counts[k], in_place);
      FOR(root, p) rooted(comms[c], counts[k], root, in_place), uneven(comms[c], counts[k], root, in_place);
    }
    late_arrivals(comms[c]), same_bits_everywhere(comms[c]), nothing_from_nowhere(comms[c]);
  }
  finish();
}
