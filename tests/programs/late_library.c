/* Rank 1 loads the library that is named, before MPI starts or between two calls. */
#include <dlfcn.h>

#include "check.h"

int main(int argc, char **argv) {
  int early = strcmp(argv[2], "early") == 0, ranks;
  if (early && !dlopen(argv[1], RTLD_NOW)) return 1;
  MPI_Init(&argc, &argv);
  FOR(call, 2) {
    MPI_Allreduce(&(int){1}, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(ranks == size_of(MPI_COMM_WORLD));
    if (rank_of(MPI_COMM_WORLD) == 1) CHECK(dlopen(argv[1], RTLD_NOW));
  }
  finish();
}
