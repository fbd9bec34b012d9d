/* Calls under an exported selection file.
 *
 *   exported sums COUNT...   prints a digest of each float allreduce, which shows its bracketing
 *   exported blocks COUNT... the same for reduce_scatter_block
 *   exported legal           makes the legal calls that a naive file breaks */
#include "check.h"

static void digest(int scattered, int count) {
  int all = scattered ? count * size_of(MPI_COMM_WORLD) : count, rank = rank_of(MPI_COMM_WORLD);
  float *in = malloc(all * sizeof(float)), *out = malloc(all * sizeof(float));
  FOR(i, all) in[i] = 1.0f / value(rank, i * 7);
  if (scattered) MPI_Reduce_scatter_block(in, out, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  else MPI_Allreduce(in, out, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  unsigned long hash = 0;
  FOR(i, count * (int)sizeof(float)) hash = hash * 1000003 + ((unsigned char *)out)[i];
  if (rank == 0) printf("%lx\n", hash);
  free(in), free(out);
}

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

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (!strcmp(argv[1], "legal")) legal(3), legal(3 * 1001);
  FOR(i, argc - 2) digest(!strcmp(argv[1], "blocks"), atoi(argv[i + 2]));
  finish();
}
