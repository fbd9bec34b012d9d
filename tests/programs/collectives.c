/* Every collective, at every root, in place and not, with the arguments that MPI ignores as junk.
 *
 *   collectives                    on all ranks, in two orders
 *   collectives COUNTS LAYOUT...   with these counts, such as 0,7,1001, on each layout
 *
 * A layout such as ABBA gives the node of each rank of a communicator. */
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

/* A plan that is used again must not remember its data. */
static void repeated_calls(MPI_Comm comm) {
  int p = size_of(comm), *all = ints(p);
  FOR(round, 3) {
    MPI_Allgather(&(int){value(rank_of(comm), round)}, 1, MPI_INT, all, 1, MPI_INT, comm);
    FOR(r, p) CHECK(all[r] == value(r, round));
  }
  release(all, p);
}

/* Every rank counts once, also in elements of one byte. */
static void narrow_sums(MPI_Comm comm) {
  int p = size_of(comm), *room = ints(25);
  signed char *bytes = (signed char *)room;
  unsigned members = 1u << rank_of(comm);
  FOR(i, 100) bytes[i] = rank_of(comm) - i % 11;
  MPI_Allreduce(MPI_IN_PLACE, bytes, 100, MPI_INT8_T, MPI_SUM, comm);
  FOR(i, 100) CHECK(bytes[i] == p * (p - 1) / 2 - p * (i % 11));
  MPI_Allreduce(MPI_IN_PLACE, &members, 1, MPI_UNSIGNED, MPI_SUM, comm);
  CHECK(members == (1u << p) - 1);
  release(room, 25);
}

static void nothing_from_nowhere(MPI_Comm comm) {
  int p = size_of(comm), zeros[p];
  MPI_Datatype types[p];
  FOR(r, p) zeros[r] = 0, types[r] = MPI_INT;
  MPI_Bcast(NULL, 0, MPI_INT, 0, comm);
  MPI_Reduce(NULL, NULL, 0, MPI_INT, MPI_SUM, 0, comm);
  MPI_Allreduce(NULL, NULL, 0, MPI_INT, MPI_SUM, comm);
  MPI_Scan(NULL, NULL, 0, MPI_INT, MPI_SUM, comm);
  MPI_Exscan(NULL, NULL, 0, MPI_INT, MPI_SUM, comm);
  MPI_Reduce_scatter(NULL, NULL, zeros, MPI_INT, MPI_SUM, comm);
  MPI_Reduce_scatter_block(NULL, NULL, 0, MPI_INT, MPI_SUM, comm);
  MPI_Allgather(NULL, 0, MPI_INT, NULL, 0, MPI_INT, comm);
  MPI_Allgatherv(NULL, 0, MPI_INT, NULL, zeros, zeros, MPI_INT, comm);
  MPI_Alltoall(NULL, 0, MPI_INT, NULL, 0, MPI_INT, comm);
  MPI_Alltoallv(NULL, zeros, zeros, MPI_INT, NULL, zeros, zeros, MPI_INT, comm);
  MPI_Alltoallw(NULL, zeros, zeros, types, NULL, zeros, zeros, types, comm);
  MPI_Gather(NULL, 0, MPI_INT, NULL, 0, MPI_INT, 0, comm);
  MPI_Gatherv(NULL, 0, MPI_INT, NULL, zeros, zeros, MPI_INT, 0, comm);
  MPI_Scatter(NULL, 0, MPI_INT, NULL, 0, MPI_INT, 0, comm);
  MPI_Scatterv(NULL, zeros, zeros, MPI_INT, NULL, 0, MPI_INT, 0, comm);
}

static void everything(MPI_Comm comm, const char *counts) {
  for (char *rest = (char *)counts; *rest; rest += *rest == ',') {
    int n = strtol(rest, &rest, 10);
    FOR(in_place, 2) {
      reductions(comm, n, in_place), exchanges(comm, n, in_place);
      FOR(root, size_of(comm)) rooted(comm, n, root, in_place), uneven(comm, n, root, in_place);
    }
    same_bits_everywhere(comm, (n + 1) / 2);
  }
  late_arrivals(comm), repeated_calls(comm), narrow_sums(comm), nothing_from_nowhere(comm);
}

/* The communicator of `layout`, on its members. The world has three ranks to a node, in order. */
static MPI_Comm laid_out(const char *layout) {
  int me = rank_of(MPI_COMM_WORLD), before = me % 3, place = -1;
  FOR(i, (int)strlen(layout)) if (layout[i] == 'A' + me / 3 && before-- == 0) place = i;
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, place < 0 ? MPI_UNDEFINED : 0, place, &comm);
  CHECK(place < 0 || size_of(comm) == (int)strlen(layout));
  return comm;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int p = size_of(MPI_COMM_WORLD), me = rank_of(MPI_COMM_WORLD);
  MPI_Comm comm;
  if (argc == 1) {
    char counts[64];
    snprintf(counts, sizeof counts, "0,1,%d,%d,1001,100000", p - 1, p + 1);
    /* Even ranks and then odd ones, which deals the ranks of a node round-robin. */
    MPI_Comm_split(MPI_COMM_WORLD, 0, me % 2 * p + me, &comm);
    everything(MPI_COMM_WORLD, counts), everything(comm, counts);
  }
  FOR(i, argc - 2) {
    if ((comm = laid_out(argv[i + 2])) != MPI_COMM_NULL) everything(comm, argv[1]);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  finish();
}
