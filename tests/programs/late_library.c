/* Rank 1 loads the library that is named, before MPI starts or between two calls. */
#include <dlfcn.h>

#include "check.h"

int main(int argc, char **argv) {
  int early = strcmp(argv[2], "early") == 0;
  if (early && !dlopen(argv[1], RTLD_NOW)) return 1;
  MPI_Init(&argc, &argv);
  FOR(call, 2) {
    counts_its_ranks(MPI_COMM_WORLD, size_of(MPI_COMM_WORLD));
    if (rank_of(MPI_COMM_WORLD) == 1) CHECK(dlopen(argv[1], RTLD_NOW));
  }
  finish();
}
