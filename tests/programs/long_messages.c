/* long_messages BLOCK LIMIT: gathers BLOCK bytes from each rank, in messages of at most LIMIT.
 * It sees the messages if it is linked with -rdynamic. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "check.h"

static int longest;

int PMPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
  if (count > longest) longest = count;
  return ((__typeof__(PMPI_Isend) *)dlsym(RTLD_NEXT, "PMPI_Isend"))(data, count, type, peer, tag, comm, request);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int p = size_of(MPI_COMM_WORLD), me = rank_of(MPI_COMM_WORLD), bytes = atoi(argv[1]), n = bytes / 4;
  int *own = values(me, n), *all = ints(me == 0 ? p * n : 0);
  longest = 0;
  MPI_Gather(own, bytes, MPI_UINT8_T, all, bytes, MPI_UINT8_T, 0, MPI_COMM_WORLD);
  FOR(r, me == 0 ? p : 0) FOR(i, n) CHECK(all[r * n + i] == value(r, i));
  /* In a binomial tree, rank 2 passes on two blocks. */
  CHECK(me != 2 || longest == atoi(argv[2]));
  release(own, n), release(all, me == 0 ? p * n : 0);
  finish();
}
