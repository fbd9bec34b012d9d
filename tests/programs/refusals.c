/* Makes invalid calls, alike on all ranks, and has rank 0 print the class of each one's error. The
 * list must be the same with collsel as without. */
#include "check.h"

enum { CALLS = 10, ROOM = 64 };

static MPI_Comm world;
static int input[ROOM], output[ROOM];

static void note(const char *what, int which, int code) {
  MPI_Error_class(code, &code);
  if (rank_of(world) == 0) printf("%s %d: %d\n", what, which, code);
  /* A rank that had gone another way than the rest would show here. */
  counts_its_ranks(world, size_of(world));
}

/* A call with a root has one type, so that all ranks have the same fault. */
static int move(int call, int n, MPI_Datatype send, MPI_Datatype receive) {
  int counts[] = {n, n}, places[] = {0, 4}, bytes[] = {0, 64};
  MPI_Datatype sends[] = {send, send}, receives[] = {receive, receive};
  switch (call) {
    case 0: return MPI_Bcast(output, n, receive, 0, world);
    case 1: return MPI_Allgather(input, n, send, output, n, receive, world);
    case 2: return MPI_Allgatherv(input, n, send, output, counts, places, receive, world);
    case 3: return MPI_Alltoall(input, n, send, output, n, receive, world);
    case 4: return MPI_Alltoallv(input, counts, places, send, output, counts, places, receive, world);
    case 5: return MPI_Alltoallw(input, counts, bytes, sends, output, counts, bytes, receives, world);
    case 6: return MPI_Gather(input, n, send, output, n, send, 0, world);
    case 7: return MPI_Gatherv(input, n, send, output, counts, places, send, 0, world);
    case 8: return MPI_Scatter(input, n, receive, output, n, receive, 0, world);
    default: return MPI_Scatterv(input, counts, places, receive, output, n, receive, 0, world);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm early;
  world = MPI_COMM_WORLD, MPI_Comm_dup(world, &early);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN), MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  FOR(call, CALLS) FOR(n, 2) FOR(form, 3) FOR(side, 2) {
#ifdef OPEN_MPI
    /* It takes an uncommitted type on only some ranks of a scatter, and crashes on one with gaps. */
    if (form > 0 && (call >= 8 || (form == 2 && side == 1 && (call == 1 || call == 2)))) continue;
#else
    /* MPICH 4.0 takes no type for an empty bcast, and then aborts. */
    if (call == 0 && n == 0 && form == 0) continue;
#endif
    MPI_Datatype good, bad = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(2, MPI_INT, &good), MPI_Type_commit(&good);
    if (form > 0) MPI_Type_vector(2, 1, form, MPI_INT, &bad);
    note("type", call * 1000 + n * 100 + form * 10 + side, move(call, n, side ? good : bad, side ? bad : good));
    if (form > 0) MPI_Type_free(&bad);
    MPI_Type_free(&good);
  }
  FOR(call, CALLS) note("count", call, move(call, -1, MPI_INT, MPI_INT));

  MPI_Datatype types[] = {MPI_C_BOOL, MPI_BYTE, MPI_CHAR, MPI_INTEGER, MPI_AINT, MPI_FLOAT, MPI_C_FLOAT_COMPLEX, MPI_LOGICAL};
  MPI_Op operations[] = {MPI_SUM, MPI_MAX, MPI_LAND, MPI_BOR, MPI_MAXLOC, MPI_REPLACE, MPI_OP_NULL};
  FOR(t, 8) FOR(o, 7) {
    /* MPICH 4.0 takes a logical operation on floats, and then aborts. */
    if (t != 5 || o != 2) note("operation", t * 10 + o, MPI_Allreduce(input, output, 1, types[t], operations[o], world));
  }

  note("root", 0, MPI_Reduce(input, output, 1, MPI_INT, MPI_SUM, -7, world));
  note("communicator", 0, MPI_Barrier(MPI_COMM_NULL));
  note("in place", 0, MPI_Allreduce(input, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, world));
  note("in place", 1, MPI_Allgather(input, 1, MPI_INT, MPI_IN_PLACE, 1, MPI_INT, world));
#ifdef OPEN_MPI
  note("in place", 2, MPI_Bcast(MPI_IN_PLACE, 1, MPI_INT, 0, world));
#else
  /* In MPICH, a duplicate follows the world's handler if that had none before. */
  note("root", 1, MPI_Bcast(output, 1, MPI_INT, -7, early));
  MPI_Comm freed = early;
  MPI_Comm_free(&early), note("communicator", 1, MPI_Barrier(freed));
  /* Each comes after a valid call that is like it. Open MPI itself would crash. */
  note("null", 0, MPI_Allreduce(NULL, output, 1, MPI_INT, MPI_SUM, world));
  note("null", 1, MPI_Bcast(output, 1, MPI_INT, 0, world)), note("null", 2, MPI_Bcast(NULL, 1, MPI_INT, 0, world));
#endif
  finish();
}
