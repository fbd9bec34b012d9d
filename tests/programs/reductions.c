/* The reductions beyond plain numbers: pairs, long doubles, and users' operations on any type.
 * With the argument `briefly`, only users' operations on a few items. */
#include <stdint.h>

#include "check.h"

static MPI_Comm world;
static int p, me;

/* Values tie often. A pair's padding may hold other data, so it must stay as it is. */
#define LOCATED(Value, Location, type)                                                       \
  FOR(is_max, 2) {                                                                           \
    struct Pair { Value value; Location at; } *own = malloc(n * sizeof *own), *best = malloc(n * sizeof *own); \
    memset(best, 0x5a, n * sizeof *best);                                                    \
    FOR(i, n) own[i].value = (me + i) % 3 - 1, own[i].at = 10 - me;                          \
    MPI_Allreduce(own, best, n, type, is_max ? MPI_MAXLOC : MPI_MINLOC, world);              \
    FOR(i, n) {                                                                              \
      int winner = 0, sign = is_max ? 1 : -1, used = sizeof(Value) + sizeof(Location), kept = 0; \
      FOR(r, p) if (sign * ((r + i) % 3) >= sign * ((winner + i) % 3)) winner = r;           \
      CHECK(best[i].value == (winner + i) % 3 - 1 && best[i].at == 10 - winner);             \
      FOR(byte, (int)sizeof *best) kept += ((char *)&best[i])[byte] == 0x5a;                 \
      CHECK(kept >= (int)sizeof *best - used);                                               \
    }                                                                                        \
    free(own), free(best);                                                                   \
  }

static void pairs(int n) {
  LOCATED(double, int, MPI_DOUBLE_INT) LOCATED(float, int, MPI_FLOAT_INT) LOCATED(long, int, MPI_LONG_INT)
  LOCATED(int, int, MPI_2INT) LOCATED(short, int, MPI_SHORT_INT) LOCATED(long double, int, MPI_LONG_DOUBLE_INT)
  LOCATED(double, double, MPI_2DOUBLE_PRECISION) LOCATED(float, float, MPI_2REAL) LOCATED(int, int, MPI_2INTEGER)
}

/* A double could not hold these sums. */
static void long_doubles(int n) {
  long double *sums = malloc(n * sizeof *sums), large = 0x1p58L;
  FOR(i, n) sums[i] = large + value(me, i);
  MPI_Scan(MPI_IN_PLACE, sums, n, MPI_LONG_DOUBLE, MPI_SUM, world);
  FOR(i, n) CHECK(sums[i] == (me + 1) * large + sum_below(me + 1, i));
  free(sums);
}

/* An item is the map x -> ax + b, with a and b at these ints from its address. */
static struct { int a, b, stride; MPI_Datatype type; } layout;

static void compose(void *firsts, void *seconds, int *count, MPI_Datatype *type) {
  CHECK(*type == layout.type);
  FOR(i, *count) {
    unsigned *first = (unsigned *)firsts + i * layout.stride, *second = (unsigned *)seconds + i * layout.stride;
    second[layout.b] += second[layout.a] * first[layout.b], second[layout.a] *= first[layout.a];
  }
}

static void add(void *lefts, void *rights, int *count, MPI_Datatype *type) {
  CHECK(*type == layout.type);
  FOR(i, *count) {
    unsigned *left = (unsigned *)lefts + i * layout.stride, *right = (unsigned *)rights + i * layout.stride;
    right[layout.a] += left[layout.a], right[layout.b] += left[layout.b];
  }
}

static void is_result(const int *item, int commutes, int ranks, int index) {
  unsigned a = !commutes, b = 0;
  FOR(r, ranks) {
    unsigned factor = value(r, index) | 1, term = value(r, index + 1);
    a = commutes ? a + factor : a * factor, b = (commutes ? b : b * factor) + term;
  }
  CHECK((unsigned)item[layout.a] == a && (unsigned)item[layout.b] == b);
}

/* The type and the operation are new for each call, so their handles come again with new meanings. */
static void users_call(int call, int n, int commutes, int in_place) {
  int blocks = call >= 4 ? p : 1, room = blocks * n * layout.stride + 8, counts[p];
  int *own = ints(room), *out = ints(room), *to = out + 4;
  MPI_Op op;
  MPI_Datatype both;
  MPI_Type_create_indexed_block(2, 1, (int[]){layout.a, layout.b}, MPI_INT, &both);
  MPI_Type_create_resized(both, 0, layout.stride * sizeof(int), &layout.type), MPI_Type_commit(&layout.type);
  MPI_Op_create(commutes ? add : compose, commutes, &op);
  in_place &= call != 0 || me == 1;
  FOR(r, p) counts[r] = n;
  FOR(round, 3) {
    FOR(i, room) out[i] = UNTOUCHED;
    FOR(i, blocks * n) {
      int *item = (in_place ? out : own) + 4 + i * layout.stride;
      item[layout.a] = value(me, round + i) | 1, item[layout.b] = value(me, round + i + 1);
    }
    const void *from = in_place ? MPI_IN_PLACE : own + 4;
    if (call == 0) MPI_Reduce(from, to, n, layout.type, op, 1, world);
    if (call == 1) MPI_Allreduce(from, to, n, layout.type, op, world);
    if (call == 2) MPI_Scan(from, to, n, layout.type, op, world);
    if (call == 3) MPI_Exscan(from, to, n, layout.type, op, world);
    if (call == 4) MPI_Reduce_scatter(from, to, counts, layout.type, op, world);
    if (call == 5) MPI_Reduce_scatter_block(from, to, n, layout.type, op, world);
    int ranks[] = {me == 1 ? p : 0, p, me + 1, me, p, p}, written = 0;
    FOR(i, ranks[call] ? n : 0) is_result(to + i * layout.stride, commutes, ranks[call], round + i + (call >= 4) * me * n);
    FOR(i, room) written += out[i] != UNTOUCHED;
    CHECK(written <= 2 * (in_place ? blocks : ranks[call] > 0) * n);
  }
  MPI_Op_free(&op), MPI_Type_free(&layout.type), MPI_Type_free(&both);
  release(own, room), release(out, room);
}

/* Dense, dense from below its address, out of order, with gaps, and with padding at the end. Rank 0 may
 * lay its items out in its own way. */
static void users_operations(int n) {
  int layouts[][3] = {{0, 1, 2}, {-3, -2, 2}, {1, 0, 2}, {-1, 2, 5}, {0, 1, 3}};
  FOR(kind, 7) FOR(call, 6) FOR(commutes, 2) {
    int *chosen = layouts[kind < 5 ? kind : me == 0 ? kind - 2 : 0];
    layout.a = chosen[0], layout.b = chosen[1], layout.stride = chosen[2];
    users_call(call, n, commutes, (kind + call + commutes) % 2);
  }
}

static void left_wins(void *lefts, void *rights, int *count, MPI_Datatype *type) { (void)type, memcpy(rights, lefts, *count * sizeof(int)); }
static void sum(void *lefts, void *rights, int *count, MPI_Datatype *type) { (void)type; FOR(i, *count) ((int *)rights)[i] += ((int *)lefts)[i]; }

/* The same call, but for what its operation's handle means. */
static void reused_operations(void) {
  enum { N = 20000 };
  int *own = values(me, N), *out = ints(N);
  FOR(round, 12) {
    MPI_Op op;
    int commutes = round / 3 % 2 == 0;
    MPI_Op_create(commutes ? sum : left_wins, commutes, &op);
    MPI_Allreduce(own, out, N, MPI_INT, op, world), MPI_Op_free(&op);
    FOR(i, N) CHECK(out[i] == (commutes ? sum_below(p, i) : value(0, i)));
  }
  release(own, N), release(out, N);
}

/* As in PETSc, the second half of the vector says what to do with the first. */
static void by_halves(void *lefts, void *rights, int *count, MPI_Datatype *type) {
  long double *left = lefts, *right = rights;
  int n = *count / 2;
  CHECK(*type == MPI_LONG_DOUBLE && (uintptr_t)left % _Alignof(long double) == 0 && (uintptr_t)right % _Alignof(long double) == 0);
  FOR(i, n) right[i] = left[n + i] ? left[i] + right[i] : left[i] > right[i] ? left[i] : right[i];
}

static void short_vectors_stay_whole(int n) {
  long double *data = malloc(2 * n * sizeof *data);
  MPI_Op op;
  FOR(i, n) data[i] = value(me, i), data[n + i] = i % 2;
  MPI_Op_create(by_halves, 1, &op), MPI_Allreduce(MPI_IN_PLACE, data, 2 * n, MPI_LONG_DOUBLE, op, world);
  FOR(i, n) CHECK(data[i] == (i % 2 ? sum_below(p, i) : value(p - 1, i)));
  MPI_Op_free(&op), free(data);
}

/* As in BLACS, the whole vector is one item. */
static void add_items(void *lefts, void *rights, int *count, MPI_Datatype *type) {
  int bytes;
  MPI_Type_size(*type, &bytes), sum(lefts, rights, &(int){*count * bytes / (int)sizeof(int)}, NULL);
}

static void one_long_item(int n) {
  int *data = values(me, n);
  MPI_Op op;
  MPI_Datatype whole;
  MPI_Type_contiguous(n, MPI_INT, &whole), MPI_Type_commit(&whole), MPI_Op_create(add_items, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, data, 1, whole, op, world);
  FOR(i, n) CHECK(data[i] == sum_below(p, i));
  MPI_Op_free(&op), MPI_Type_free(&whole), release(data, n);
}

int main(int argc, char **argv) {
  int counts[] = {1, 7, 1000, 9001};
  MPI_Init(&argc, &argv);
  world = MPI_COMM_WORLD, p = size_of(world), me = rank_of(world);
  if (argc > 1 && !strcmp(argv[1], "briefly")) return users_operations(1), users_operations(2), finish(), 0;
  FOR(c, 4) pairs(counts[c]), long_doubles(counts[c]), users_operations(counts[c]), one_long_item(10 * counts[c]);
  FOR(c, 3) short_vectors_stay_whole(counts[c]);
  users_operations(0), one_long_item(0), reused_operations();
  finish();
}
