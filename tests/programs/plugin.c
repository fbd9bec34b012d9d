/* A library for host.c, which has the ranks of its MPI count themselves. With -DSTUBS it brings a
 * serial program's own stand-ins for MPI. */
#ifdef STUBS
int MPI_Init(int *count, char ***arguments) { return (void)count, (void)arguments, 0; }

int MPI_Allreduce(const int *input, int *output) { return *output = *input, 0; }

int count_ranks(void) {
  int one = 1, ranks = 0;
  return MPI_Init(0, 0) || MPI_Allreduce(&one, &ranks) ? -1 : ranks;
}
#else
#include <mpi.h>

static void finalize(void) { MPI_Finalize(); }

int count_ranks(void) {
  int atexit(void (*)(void)), is_running, one = 1, ranks = 0;
  MPI_Initialized(&is_running);
  if (!is_running) MPI_Init(0, 0), atexit(finalize);
  MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return ranks;
}

/* Optimised, this is a jump, after which the return address is the host's. */
int wait_for_all(void) { return MPI_Barrier(MPI_COMM_WORLD); }
#endif
