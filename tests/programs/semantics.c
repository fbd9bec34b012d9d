/* What MPI promises round its collectives: datatypes, operations, errors, progress and lifetimes. */
#include "check.h"

static MPI_Comm world;
static int p, me;

static MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

/* The root describes the data in its own way. */
static void ranks_disagree_on_types(void) {
  enum { N = 300000 };
  MPI_Datatype whole, triple, strided, backwards;
  MPI_Type_contiguous(N, MPI_INT, &whole), MPI_Type_contiguous(3, MPI_INT, &triple);
  MPI_Type_vector(N, 1, 2, MPI_INT, &strided), MPI_Type_vector(N, 1, -1, MPI_INT, &backwards);
  MPI_Datatype types[] = {committed(whole), committed(triple), committed(strided), committed(backwards)};
  int counts[] = {1, N / 3, 1, 1}, starts[] = {0, 0, 0, N - 1}, steps[] = {1, 1, 2, -1};
  FOR(t, 4) FOR(root, 2) {
    int *data = me == root ? values(root, 2 * N) : ints(2 * N);
    if (me == 0) MPI_Bcast(data + starts[t], counts[t], types[t], root, world);
    else MPI_Bcast(data, N, MPI_INT, root, world);
    FOR(i, me == root ? 0 : N) {
      int there = starts[t] + i * steps[t];
      CHECK(data[me == 0 ? there : i] == value(root, root == 0 ? there : i));
      CHECK(me != 0 || t != 2 || data[there + 1] == UNTOUCHED);
    }
    release(data, 2 * N);
  }
  FOR(t, 4) MPI_Type_free(&types[t]);
}

/* Each rank's block is a column of the result. */
static void interleaved_blocks(void) {
  MPI_Datatype column, stepped, empty;
  MPI_Type_vector(5, 1, p, MPI_INT, &column);
  MPI_Type_create_resized(column, 0, sizeof(int), &stepped), MPI_Type_commit(&stepped);
  int *own = values(me, 5), *all = ints(5 * p), ones[p], places[p];
  FOR(r, p) ones[r] = 1, places[r] = r;
  FOR(call, 3) {
    FOR(i, 5 * p) all[i] = call == 2 && i % p == me ? own[i / p] : UNTOUCHED;
    if (call == 0) MPI_Allgather(own, 5, MPI_INT, all, 1, stepped, world);
    else MPI_Allgatherv(call == 2 ? MPI_IN_PLACE : own, 5, MPI_INT, all, ones, places, stepped, world);
    FOR(i, 5 * p) CHECK(all[i] == value(i % p, i / p));
  }
  MPI_Type_contiguous(0, MPI_INT, &empty), MPI_Type_commit(&empty);
  MPI_Scatterv(all, ones, places, empty, own, me % 2, me % 2 ? empty : MPI_INT, 0, world);
  MPI_Gatherv(own, me % 2, me % 2 ? empty : MPI_INT, all, ones, places, empty, 0, world);
  release(own, 5), release(all, 5 * p);
}

static void absolute_addresses_and_padded_pairs(void) {
  static double far = 0;
  int near = me == 1 ? 7 : 0, lengths[] = {1, 1};
  MPI_Aint addresses[2];
  MPI_Datatype both, parts[] = {MPI_INT, MPI_DOUBLE};
  far = me == 1 ? 2.5 : 0;
  MPI_Get_address(&near, &addresses[0]), MPI_Get_address(&far, &addresses[1]);
  MPI_Type_create_struct(2, lengths, addresses, parts, &both);
  MPI_Bcast(MPI_BOTTOM, 1, committed(both), 1, world);
  CHECK(*(volatile int *)&near == 7 && *(volatile double *)&far == 2.5);

  struct { double value; int rank; } all[2 * p], own[2];
  FOR(i, 2 * p) all[i].value = i % 3, all[i].rank = i;
  MPI_Scatter(all, 2, MPI_DOUBLE_INT, own, 2, MPI_DOUBLE_INT, 0, world);
  CHECK(own[1].value == (2 * me + 1) % 3 && own[1].rank == 2 * me + 1);
  MPI_Allreduce(MPI_IN_PLACE, own, 1, MPI_DOUBLE_INT, MPI_MAXLOC, world);
  CHECK(own[0].value == 2 && own[0].rank == 2);

  unsigned least = me ? 0xf0000000u : 5;
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_UNSIGNED, MPI_MIN, world);
  CHECK(least == 5);
}

/* Each call differs from another in one argument, and all come again: soon, and after more sizes
 * than there is room for plans. */
static void calls_that_are_alike_stay_apart(void) {
  enum { SIZES = 1500 };
  static char bytes[SIZES];
  FOR(round, 3) {
    int own[2] = {value(me, round), value(me, round + 1)}, got[2] = {0, UNTOUCHED};
    float real = me + 0.5f, total;
    MPI_Allreduce(own, got, 1, MPI_INT, MPI_SUM, world), CHECK(got[0] == sum_below(p, round) && got[1] == UNTOUCHED);
    MPI_Allreduce(own, got, 1, MPI_INT, MPI_MAX, world), CHECK(got[0] == value(p - 1, round));
    MPI_Allreduce(own, got, 2, MPI_INT, MPI_SUM, world), CHECK(got[1] == sum_below(p, round + 1));
    MPI_Allreduce(&real, &total, 1, MPI_FLOAT, MPI_SUM, world), CHECK(total == p * p / 2.0f);
    MPI_Allreduce(MPI_IN_PLACE, own, 1, MPI_INT, MPI_SUM, world), CHECK(own[0] == sum_below(p, round));
    FOR(root, 2) got[0] = me, MPI_Bcast(got, 1, MPI_INT, root, world), CHECK(got[0] == root);

    /* The library may hand out the same handle again, for another type. */
    MPI_Datatype run;
    int *data = me == 0 ? values(0, round + 1) : ints(round + 1);
    MPI_Type_contiguous(round + 1, MPI_INT, &run), MPI_Type_commit(&run);
    MPI_Bcast(data, 1, run, 0, world), CHECK(data[round] == value(0, round));
    MPI_Type_free(&run), release(data, round + 1);
    FOR(size, round == 1 ? SIZES : 0) MPI_Bcast(bytes, size, MPI_CHAR, 0, world);
  }
}

/* Writes the left operand's digits before the right one's, which does not commute. */
static void append(void *left, void *right, int *count, MPI_Datatype *type) {
  (void)type;
  FOR(i, *count) {
    long shifted = ((long *)left)[i];
    for (long rest = ((long *)right)[i]; rest; rest /= 10) shifted *= 10;
    ((long *)right)[i] += shifted;
  }
}

static void users_operation(void) {
  MPI_Op op;
  long digit = me + 1, digits, expected = 0;
  FOR(r, p) expected = 10 * expected + r + 1;
  MPI_Op_create(append, 0, &op);
  MPI_Allreduce(&digit, &digits, 1, MPI_LONG, op, world);
  CHECK(digits == expected);
  MPI_Op_free(&op);
}

static void errors_reach_the_handler(void) {
  MPI_Comm comm;
  int data[2] = {0}, out[2 * p], class;
  MPI_Comm_dup(world, &comm), MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Error_class(MPI_Bcast(data, 1, MPI_INT, p, comm), &class), CHECK(class == MPI_ERR_ROOT);
  MPI_Error_class(MPI_Bcast(data, -1, MPI_INT, 0, comm), &class), CHECK(class == MPI_ERR_COUNT);
  MPI_Error_class(MPI_Bcast(data, 1, MPI_DATATYPE_NULL, 0, comm), &class), CHECK(class == MPI_ERR_TYPE);
  MPI_Error_class(MPI_Allreduce(data, out, 1, MPI_FLOAT, MPI_BAND, comm), &class), CHECK(class == MPI_ERR_OP);
  MPI_Error_class(MPI_Allgather(data, 2, MPI_INT, out, 1, MPI_INT, comm), &class), CHECK(class == MPI_ERR_TRUNCATE);
  CHECK(MPI_Barrier(comm) == MPI_SUCCESS);
  MPI_Comm_free(&comm);
}

static void own_messages_move_and_stay_apart(void) {
  enum { N = 1 << 18 };
  int *large = me == 0 ? values(0, N) : ints(N), seen, stray = 0;
  MPI_Request sent = MPI_REQUEST_NULL, wildcard;
  if (me == 0) MPI_Isend(large, N, MPI_INT, 1, 0, world, &sent);
  if (me == 1) MPI_Recv(large, N, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE), CHECK(large[N - 1] == value(0, N - 1));
  MPI_Barrier(world);
  MPI_Wait(&sent, MPI_STATUS_IGNORE);

  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &wildcard);
  MPI_Allreduce(MPI_IN_PLACE, large, N, MPI_INT, MPI_MAX, world);
  MPI_Test(&wildcard, &seen, MPI_STATUS_IGNORE), CHECK(!seen);
  MPI_Cancel(&wildcard), MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
  release(large, N);
}

/* MPI forbids these, but libraries let them pass. Each follows a call that is like it and legal. */
static void input_inside_the_output(void) {
  enum { N = 20000 };
  int *apart = ints(p * N), *data = values(me, p * N);
  MPI_Alltoall(data, N, MPI_INT, apart, N, MPI_INT, world);
  MPI_Alltoall(data, N, MPI_INT, data, N, MPI_INT, world);
  FOR(r, p) FOR(i, N) CHECK(data[r * N + i] == value(r, me * N + i));

  FOR(i, p * N) data[i] = value(me, i);
  MPI_Reduce_scatter_block(data, apart, N, MPI_INT, MPI_SUM, world);
  MPI_Reduce_scatter_block(data, data, N, MPI_INT, MPI_SUM, world);
  FOR(i, N) CHECK(data[i] == sum_below(p, me * N + i));

  int *counts = ints(p), *starts = ints(p);
  FOR(r, p) counts[r] = N, starts[r] = (p - 1 - r) * N;
  FOR(i, N) data[i] = value(me, i);
  MPI_Allgatherv(data, N, MPI_INT, data, counts, starts, MPI_INT, world);
  FOR(r, p) FOR(i, N) CHECK(data[starts[r] + i] == value(r, i));
  release(apart, p * N), release(data, p * N), release(counts, p), release(starts, p);
}

/* One buffer as both, on all ranks and then on rank 0 alone, after a legal call that is like it. */
static void reductions_onto_their_input(void) {
  int counts[] = {1, 20000};
  FOR(c, 2) FOR(call, 4) FOR(round, 3) {
    int n = counts[c], *own = values(me, n), *apart = ints(n), ranks[] = {me ? 0 : p, p, me + 1, me};
    int *out = round == 1 || (round == 2 && me == 0) ? own : apart;
    if (call == 0) MPI_Reduce(own, out, n, MPI_INT, MPI_SUM, 0, world);
    if (call == 1) MPI_Allreduce(own, out, n, MPI_INT, MPI_SUM, world);
    if (call == 2) MPI_Scan(own, out, n, MPI_INT, MPI_SUM, world);
    if (call == 3) MPI_Exscan(own, out, n, MPI_INT, MPI_SUM, world);
    FOR(i, n) CHECK(ranks[call] ? out[i] == sum_below(ranks[call], i) : own[i] == value(me, i));
    release(own, n), release(apart, n);
  }
}

static void communicators_of_every_origin(int rounds) {
  MPI_Comm half, inter, merged, ring, made, live[1000];
  MPI_Request request;
  int period = 1, evens = (p + 1) / 2;
  MPI_Comm_split(world, me % 2, -me, &half), counts_its_ranks(half, me % 2 ? p / 2 : evens);
  MPI_Intercomm_create(half, 0, world, me % 2 ? 2 * (evens - 1) : 2 * (p / 2) - 1, 5, &inter);
  counts_its_ranks(inter, me % 2 ? evens : p / 2);
  MPI_Intercomm_merge(inter, me % 2, &merged), counts_its_ranks(merged, p);
  MPI_Cart_create(world, 1, &p, &period, 1, &ring), counts_its_ranks(ring, p);
  MPI_Comm_idup(ring, &made, &request), MPI_Wait(&request, MPI_STATUS_IGNORE), counts_its_ranks(made, p);
  counts_its_ranks(MPI_COMM_SELF, 1);

  /* The library hands out the same handle again, for another group. */
  FOR(round, rounds) {
    MPI_Comm_dup(round % 2 ? half : world, &made), counts_its_ranks(made, size_of(made));
    MPI_Comm_free(&made);
  }
  FOR(i, rounds / 5) MPI_Comm_dup(world, &live[i]);
  FOR(i, rounds / 5) counts_its_ranks(live[i], p);
}

static int at_finalize(MPI_Comm self, int key, void *attribute, void *extra) {
  (void)self, (void)key, (void)attribute, (void)extra;
  counts_its_ranks(world, p);
  return MPI_SUCCESS;
}

/* The argument is how many communicators to make and free, at most 5000. */
int main(int argc, char **argv) {
  int key;
  MPI_Init(&argc, &argv);
  world = MPI_COMM_WORLD, p = size_of(world), me = rank_of(world);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  ranks_disagree_on_types(), interleaved_blocks(), absolute_addresses_and_padded_pairs();
  calls_that_are_alike_stay_apart(), input_inside_the_output(), reductions_onto_their_input();
  users_operation(), errors_reach_the_handler(), own_messages_move_and_stay_apart();
  communicators_of_every_origin(atoi(argv[1]));
  finish();
}
