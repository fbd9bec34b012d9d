/* Uses a type until collsel remembers it, frees it, and goes on with another of the same size, which
 * MPI gives the same handle. */
#include "check.h"

enum { ITEMS = 6, CALLS = 200 };

static void use(int stride, int start) {
  MPI_Comm world = MPI_COMM_WORLD;
  int p = size_of(world), me = rank_of(world), span = start + ITEMS * stride, ones[p], places[p], offsets[ITEMS];
  MPI_Datatype type, types[p];
  FOR(i, ITEMS) offsets[i] = i * stride;
  MPI_Aint first = start * sizeof(int);
  if (stride == 1) MPI_Type_create_hindexed_block(1, ITEMS, &first, MPI_INT, &type);
  else if (start == 0) MPI_Type_vector(ITEMS, 1, stride, MPI_INT, &type);
  else {
    FOR(i, ITEMS) offsets[i] += start;
    MPI_Type_create_indexed_block(ITEMS, 1, offsets, MPI_INT, &type);
  }
  MPI_Type_commit(&type);
  FOR(call, CALLS) {
    /* The blocks change places now and then. */
    int turn = call / 70, *input = values(me, p * span), *output = ints(p * span), *data = values(me, span);
    FOR(r, p) ones[r] = 1, types[r] = type, places[r] = (r + turn) % p * span * sizeof(int);
    MPI_Bcast(data, 1, type, 0, world);
    MPI_Alltoallw(input, ones, places, types, output, ones, places, types, world);
    FOR(i, span) {
      int is_moved = i >= start && (i - start) % stride == 0;
      CHECK(data[i] == value(is_moved ? 0 : me, i));
      FOR(r, p) CHECK(output[(r + turn) % p * span + i] == (is_moved ? value(r, (me + turn) % p * span + i) : UNTOUCHED));
    }
    release(input, p * span), release(output, p * span), release(data, span);
  }
  MPI_Type_free(&type);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  FOR(round, 12) use(1 + round % 3, round / 3 % 2 * 5);
  finish();
}
