/* Plain calls, for tests that vary what is around them.
 *
 *   traffic sums COUNT ROUNDS     a barrier and an allreduce of ints, with new data each round
 *   traffic bcasts COUNT ROUNDS   a bcast of ints, likewise
 *   traffic floats                an allreduce of one double
 *   traffic kinds                 two sums, a nonblocking call with a user's operation, and a neighbourhood call
 *   traffic short                 a scatter whose receivers have too little room, with errors returned
 *   traffic killed                the last rank lists its shared memory, and dies in a collective
 *   traffic absent FOLDER         rank 0 comes late to a barrier, and then stays outside MPI
 *   traffic meet FIFO r|w         sums, while another job does so with the pipe's other end */
#include <unistd.h>

#include "check.h"

static int p, me;

static void sums(int n, int first, int rounds) {
  int *data = ints(n);
  FOR(round, rounds) {
    FOR(i, n) data[i] = value(me, first + round + i);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, data, n, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    FOR(i, n) CHECK(data[i] == sum_below(p, first + round + i));
  }
  release(data, n);
}

static void bcasts(int n, int rounds) {
  int *data = ints(n);
  FOR(round, rounds) {
    FOR(i, n) data[i] = value(me, round + i);
    MPI_Bcast(data, n, MPI_INT, 0, MPI_COMM_WORLD);
    FOR(i, n) CHECK(data[i] == value(0, round + i));
  }
  release(data, n);
}

static void keep(void *lefts, void *rights, int *count, MPI_Datatype *type) { (void)lefts, (void)rights, (void)count, (void)type; }

static void kinds(void) {
  MPI_Op op;
  MPI_Datatype pair;
  MPI_Request request;
  MPI_Comm ring;
  sums(1, 0, 2);
  MPI_Op_create(keep, 1, &op), MPI_Type_contiguous(2, MPI_INT, &pair), MPI_Type_commit(&pair);
  MPI_Iallreduce(ints(2), ints(2), 1, pair, op, MPI_COMM_WORLD, &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &p, &(int){1}, 0, &ring);
  MPI_Neighbor_allgather(&me, 1, MPI_INT, ints(2), 1, MPI_INT, ring);
}

static void too_short(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Scatter(ints(2 * p), 2, MPI_INT, ints(1), 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void killed(void) {
  char line[512];
  FILE *maps = fopen("/proc/self/maps", "r");
  sums(1000, 0, 1);
  while (me == p - 1 && fgets(line, sizeof line, maps)) {
    if (strstr(line, " rw-s ") && strstr(line, "collsel")) fputs(line, stdout);
  }
  fflush(stdout);
  /* The signal has no handler, so nothing cleans up. It comes while the rank waits for rank 0. */
  if (me == p - 1) ualarm(100000, 0);
  if (me == 0) pause();
  MPI_Allreduce(MPI_IN_PLACE, ints(1 << 18), 1 << 18, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

static void absent(const char *folder) {
  char mark[2] = {'0' + me};
  CHECK(chdir(folder) == 0);
  if (me == 0) usleep(50000);
  MPI_Barrier(MPI_COMM_WORLD);
  fclose(fopen(mark, "w"));
  FOR(rank, me == 0 ? p : 0) {
    for (mark[0] = '0' + rank; access(mark, F_OK);) usleep(1000);
  }
}

static void meet(const char *fifo, const char *end) {
  FILE *pipe = me == 0 ? fopen(fifo, end) : NULL;
  CHECK(pipe || me != 0);
  sums(10000, *end, 50);
  /* The writer stays until the reader is there, and the reader until the writer is done. */
  if (pipe && *end == 'r') CHECK(fgetc(pipe) == EOF);
  if (pipe) fclose(pipe);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  p = size_of(MPI_COMM_WORLD), me = rank_of(MPI_COMM_WORLD);
  if (!strcmp(argv[1], "sums")) sums(atoi(argv[2]), 0, atoi(argv[3]));
  if (!strcmp(argv[1], "bcasts")) bcasts(atoi(argv[2]), atoi(argv[3]));
  if (!strcmp(argv[1], "floats")) same_bits_everywhere(MPI_COMM_WORLD, 1);
  if (!strcmp(argv[1], "kinds")) kinds();
  if (!strcmp(argv[1], "short")) too_short();
  if (!strcmp(argv[1], "killed")) killed();
  if (!strcmp(argv[1], "absent")) absent(argv[2]);
  if (!strcmp(argv[1], "meet")) meet(argv[2], argv[3]);
  finish();
}
