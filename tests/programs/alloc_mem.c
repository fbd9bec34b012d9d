/* Collectives, messages and a fork on memory from MPI_Alloc_mem. With an argument, that is to be shared. */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { COUNT = 100000 };

/* Whether `block` lies in collsel's file. */
static int is_shared(void *block) {
  char line[512];
  unsigned long start, end;
  int found = 0;
  FILE *maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps) && sscanf(line, "%lx-%lx", &start, &end) == 2)
    if (start <= (unsigned long)block && (unsigned long)block < end) found = strstr(line, "memfd:collsel") != NULL;
  fclose(maps);
  return found;
}

/* A child has a snapshot, and discarded pages come back as zeros. */
static void is_like_mallocs(long *block) {
  int status, written[2];
  long page_bytes = sysconf(_SC_PAGESIZE), *page = (long *)(((long)block / page_bytes + 1) * page_bytes);
  CHECK(pipe(written) == 0);
  *page = 1;
  pid_t child = fork();
  if (child == 0) _exit(read(written[0], &status, 1) != 1 || *(volatile long *)page != 1);
  *page = 2;
  CHECK(write(written[1], "", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
  CHECK(madvise(page, page_bytes, MADV_DONTNEED) == 0 && *(volatile long *)page == 0);
}

int main(int argc, char **argv) {
  int p, me;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &p), MPI_Comm_rank(MPI_COMM_WORLD, &me);
  for (int turn = 0; turn < 40; turn++) {
    int n = COUNT + turn * turn * 100;
    long *input, *output, *tiny;
    MPI_Alloc_mem(n * sizeof(long), MPI_INFO_NULL, &input), MPI_Alloc_mem(8, MPI_INFO_NULL, &tiny);
    /* Ranks allocate by themselves. */
    if (me % 2) output = malloc(n * sizeof(long));
    else MPI_Alloc_mem(n * sizeof(long), MPI_INFO_NULL, &output);
    CHECK(is_shared(input) == (argc > 1) && !is_shared(tiny));
    for (int i = 0; i < n; i++) input[i] = i + turn + me;
    MPI_Allreduce(input, output, n, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < n; i++) CHECK(output[i] == (long)p * (i + turn) + p * (p - 1) / 2);
    MPI_Sendrecv(input, n, MPI_LONG, (me + 1) % p, 0, output, n, MPI_LONG, (me + p - 1) % p, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(output[n - 1] == n - 1 + turn + (me + p - 1) % p);
    MPI_Bcast(input, n, MPI_LONG, turn % p, MPI_COMM_WORLD);
    for (int i = 0; i < n; i++) CHECK(input[i] == i + turn + turn % p);
    if (turn == 0) {
      int status;
      pid_t child = fork();
      if (child == 0) input[7]++, _exit(input[7] != 8);
      waitpid(child, &status, 0);
      CHECK(status == 0 && input[7] == 7);
      if (argc == 1) is_like_mallocs(input);
    }
    MPI_Free_mem(input), MPI_Free_mem(tiny);
    if (me % 2) free(output);
    else MPI_Free_mem(output);
  }
  finish();
}
