/* Legal calls that a naive selection file breaks. */
#include "check.h"

static void keep_left(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)type;
  memcpy(inout, in, *count * sizeof(int));
}

static void legal(int count) {
  int rank = rank_of(MPI_COMM_WORLD), *in = values(rank, count), *out = ints(count);
  MPI_Op op;
  MPI_Op_create(keep_left, 0, &op);
  MPI_Allreduce(in, out, count, MPI_INT, op, MPI_COMM_WORLD);
  FOR(i, count) CHECK(out[i] == value(0, i));

  MPI_Datatype triple;
  MPI_Type_contiguous(3, MPI_INT, &triple);
  MPI_Type_commit(&triple);
  MPI_Bcast(in, rank % 2 ? count / 3 : count, rank % 2 ? triple : MPI_INT, 0, MPI_COMM_WORLD);
  FOR(i, count) CHECK(in[i] == value(0, i));
  MPI_Type_free(&triple), MPI_Op_free(&op);
  release(in, count), release(out, count);
}

/* A predefined type with padding at its end. */
static void padded_pairs(void) {
  int p = size_of(MPI_COMM_WORLD), me = rank_of(MPI_COMM_WORLD), counts[p];
  struct { double value; int rank; } in[8 * p], out[8];
  FOR(i, 8 * p) in[i].value = i % p == me ? i : -1, in[i].rank = me, counts[i / 8] = 8;
  FOR(call, 2) {
    memset(out, 0, sizeof out);
    if (call == 0) MPI_Reduce_scatter(in, out, counts, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    else MPI_Reduce_scatter_block(in, out, 8, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    FOR(i, 8) CHECK(out[i].value == 8 * me + i && out[i].rank == (8 * me + i) % p);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  legal(3), legal(3 * 1001), padded_pairs();
  finish();
}
