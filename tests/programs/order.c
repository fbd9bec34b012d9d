/* The order of reductions, on three ranks and on four that alternate between two nodes. */
#include "check.h"

/* A 2x2 matrix lies in every other int. */
enum { PRIME = 10007, SPAN = 7 };

static void fill(int *matrix, int rank, int block) { FOR(i, 4) matrix[2 * i] = value(rank, 5 * block + i * i) % PRIME; }

static void multiply(void *lefts, void *rights, int *count, MPI_Datatype *type) {
  (void)type;
  FOR(m, *count) {
    int *left = (int *)lefts + m * SPAN, *right = (int *)rights + m * SPAN, product[4];
    FOR(i, 4) product[i] = left[i / 2 * 4] * right[i % 2 * 2] + left[i / 2 * 4 + 2] * right[i % 2 * 2 + 4];
    FOR(i, 4) right[2 * i] = product[i] % PRIME;
  }
}

static void is_product(const int *matrix, int ranks, int block) {
  int expected[SPAN], factor[SPAN];
  fill(expected, ranks - 1, block);
  for (int rank = ranks - 2; rank >= 0; rank--) fill(factor, rank, block), multiply(factor, expected, &(int){1}, NULL);
  FOR(i, 4) CHECK(matrix[2 * i] == expected[2 * i] && (i == 3 || matrix[2 * i + 1] == UNTOUCHED));
}

static void products(MPI_Comm comm, MPI_Datatype type, MPI_Op op, int in_place) {
  int p = size_of(comm), me = rank_of(comm), ones[] = {1, 1, 1, 1};
  FOR(call, 5) {
    int *own = ints(p * SPAN), *out = ints(p * SPAN), here = in_place && (call != 0 || me == 1);
    FOR(block, p) fill((here ? out : own) + block * SPAN, me, block);
    const void *from = here ? MPI_IN_PLACE : own;
    if (call == 0) MPI_Reduce(from, out, 1, type, op, 1, comm);
    if (call == 1) MPI_Allreduce(from, out, 1, type, op, comm);
    if (call == 2) MPI_Scan(from, out, 1, type, op, comm);
    if (call == 3) MPI_Reduce_scatter(from, out, ones, type, op, comm);
    if (call == 4) MPI_Reduce_scatter_block(from, out, 1, type, op, comm);
    if (call != 0 || me == 1) is_product(out, call == 2 ? me + 1 : p, call >= 3 ? me : 0);
    release(own, p * SPAN), release(out, p * SPAN);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Datatype matrix;
  MPI_Op op;
  MPI_Comm comm;
  int me = rank_of(MPI_COMM_WORLD);
  MPI_Type_vector(4, 1, 2, MPI_INT, &matrix), MPI_Type_commit(&matrix);
  MPI_Op_create(multiply, 0, &op);
  for (int ranks = 3; ranks <= 4; ranks++) {
    MPI_Comm_split(MPI_COMM_WORLD, me < ranks ? 0 : MPI_UNDEFINED, me % 2 * 4 + me, &comm);
    if (me < ranks) FOR(i, 2) products(comm, matrix, op, i), same_bits_everywhere(comm, i + 1);
  }
  MPI_Type_free(&matrix), MPI_Op_free(&op);
  finish();
}
