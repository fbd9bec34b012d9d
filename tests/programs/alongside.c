/* alongside WHAT [FILE]: collectives beside other things that a program has going. */
#define _GNU_SOURCE
#include <fenv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check.h"

static MPI_Comm world;
static int p, me;

/* The first blocking call on a communicator comes while others are pending on it. */
static void pending_calls(void) {
  FOR(round, 100) {
    MPI_Comm parent, children[2];
    MPI_Request requests[3];
    int most = me;
    MPI_Comm_dup(world, &parent);
    MPI_Comm_idup(parent, &children[0], &requests[0]), MPI_Comm_idup(parent, &children[1], &requests[1]);
    counts_its_ranks(parent, p);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Iallreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MAX, children[0], &requests[2]);
    counts_its_ranks(children[0], p);
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE), CHECK(most == p - 1);
    MPI_Comm_free(&children[0]), MPI_Comm_free(&children[1]), MPI_Comm_free(&parent);
  }
}

/* Rank 1 updates a counter of rank 0, which has long been in a barrier and must not sleep there. */
static void one_sided_calls(void) {
  enum { UPDATES = 200 };
  static long counter;
  long one = 1, old = 0;
  struct rusage before, after;
  MPI_Win window;
  MPI_Win_create(&counter, sizeof counter, sizeof counter, MPI_INFO_NULL, world, &window);
  MPI_Win_lock_all(0, window), MPI_Barrier(world);
  getrusage(RUSAGE_THREAD, &before);
  if (me == 1) usleep(100000);
  FOR(i, me == 1 ? UPDATES : 0) MPI_Fetch_and_op(&one, &old, MPI_LONG, 0, 0, MPI_SUM, window), MPI_Win_flush(0, window);
  MPI_Barrier(world);
  getrusage(RUSAGE_THREAD, &after);
  CHECK(me == 1 ? old == UPDATES - 1 : after.ru_nvcsw - before.ru_nvcsw < 20);
  MPI_Win_unlock_all(window), MPI_Win_free(&window);
}

/* The library's own file layer makes collective calls by the PMPI names. */
static void file_calls(const char *path) {
  enum { N = 5000 };
  MPI_File file;
  MPI_Datatype column;
  int *own = values(me, N), *all = ints(p * N);
  MPI_Type_vector(N, 1, p, MPI_INT, &column), MPI_Type_commit(&column);
  CHECK(MPI_File_open(world, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  MPI_File_set_view(file, me * sizeof(int), MPI_INT, column, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, own, N, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file), MPI_Barrier(world), MPI_File_sync(file);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_read_all(file, all, p * N, MPI_INT, MPI_STATUS_IGNORE);
  FOR(i, p * N) CHECK(all[i] == value(i % p, i / p));
  MPI_File_close(&file), MPI_Type_free(&column);
}

static void float_traps(void) {
  for (int n = 0; n <= 1 << 18; n = 4 * n + 1) {
    double *data = calloc(n + 1, sizeof(double));
    MPI_Allreduce(MPI_IN_PLACE, data, n, MPI_DOUBLE, MPI_MAX, world);
    MPI_Allreduce(MPI_IN_PLACE, data, n / 2, MPI_C_DOUBLE_COMPLEX, MPI_PROD, world);
    CHECK(data[0] == 0), free(data);
  }
}

/* Communicators of a session outlive the world. Rank 0 has one before the others do. */
static void session(void) {
#if MPI_VERSION >= 4
  MPI_Session session;
  MPI_Group all, self;
  MPI_Comm alone, early, made, late;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  if (me == 0) MPI_Group_from_session_pset(session, "mpi://SELF", &self);
  if (me == 0) MPI_Comm_create_from_group(self, "alone", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &alone);
  MPI_Comm_dup(world, &early), counts_its_ranks(early, p);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
  MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made), MPI_Comm_dup(made, &late);
  counts_its_ranks(made, p), counts_its_ranks(late, p);
  finish();
  counts_its_ranks(made, p), counts_its_ranks(late, p);
  MPI_Comm_free(&made), MPI_Comm_free(&late), MPI_Group_free(&all);
  if (me == 0) MPI_Comm_free(&alone), MPI_Group_free(&self);
  exit(MPI_Session_finalize(&session));
#endif
}

int main(int argc, char **argv) {
  if (!strcmp(argv[1], "traps")) feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  MPI_Init(&argc, &argv);
  world = MPI_COMM_WORLD, p = size_of(world), me = rank_of(world);
  if (!strcmp(argv[1], "pending")) pending_calls();
  if (!strcmp(argv[1], "one-sided")) one_sided_calls();
  if (!strcmp(argv[1], "file")) file_calls(argv[2]);
  if (!strcmp(argv[1], "traps")) float_traps();
  if (!strcmp(argv[1], "session")) session();
  finish();
}
