/* Each collective, with each rank in turn using the large-count form while the others use MPI_X or
 * PMPI_X. As in mpi4py's wheels, the references are weak, so this runs where MPI lacks that form. */
#include "check.h"

#if MPI_VERSION < 4
typedef const MPI_Count *Counts;
typedef const MPI_Aint *Places;
typedef MPI_Datatype Type;
typedef const void *In;
typedef int Reduction(In, void *, MPI_Count, Type, MPI_Op, MPI_Comm);
typedef int Rooted(In, MPI_Count, Type, void *, MPI_Count, Type, int, MPI_Comm);
typedef int Exchange(In, MPI_Count, Type, void *, MPI_Count, Type, MPI_Comm);
#define WEAK __attribute__((weak))
WEAK Reduction MPI_Allreduce_c, MPI_Scan_c, MPI_Exscan_c, MPI_Reduce_scatter_block_c;
WEAK Rooted MPI_Gather_c, MPI_Scatter_c;
WEAK Exchange MPI_Allgather_c, MPI_Alltoall_c;
WEAK int MPI_Bcast_c(void *, MPI_Count, Type, int, MPI_Comm);
WEAK int MPI_Reduce_c(In, void *, MPI_Count, Type, MPI_Op, int, MPI_Comm);
WEAK int MPI_Reduce_scatter_c(In, void *, Counts, Type, MPI_Op, MPI_Comm);
WEAK int MPI_Allgatherv_c(In, MPI_Count, Type, void *, Counts, Places, Type, MPI_Comm);
WEAK int MPI_Gatherv_c(In, MPI_Count, Type, void *, Counts, Places, Type, int, MPI_Comm);
WEAK int MPI_Scatterv_c(In, Counts, Places, Type, void *, MPI_Count, Type, int, MPI_Comm);
WEAK int MPI_Alltoallv_c(In, Counts, Places, Type, void *, Counts, Places, Type, MPI_Comm);
WEAK int MPI_Alltoallw_c(In, Counts, Places, const Type *, void *, Counts, Places, const Type *, MPI_Comm);
WEAK int MPI_Iallgatherv_c(In, MPI_Count, Type, void *, Counts, Places, Type, MPI_Comm, MPI_Request *);
WEAK int MPI_Alltoallw_init_c(In, Counts, Places, const Type *, void *, Counts, Places, const Type *, MPI_Comm, MPI_Info, MPI_Request *);
WEAK int MPI_Alltoallw_init(In, const int *, const int *, const Type *, void *, const int *, const int *, const Type *, MPI_Comm, MPI_Info, MPI_Request *);
#endif

enum { N = 3, ROOT = 1 };

#define CALL(name, large, plain) (CLEAR(), is_large ? MPI_##name##_c large : me % 2 ? MPI_##name plain : PMPI_##name plain)
#define SAME(name, ...) CALL(name, (__VA_ARGS__), (__VA_ARGS__))
#define CLEAR() memset(out, 0, p * N * sizeof(int))

static void all_collectives(int is_large) {
  MPI_Comm world = MPI_COMM_WORLD;
  int p = size_of(world), me = rank_of(world), *in = values(me, p * N), *out = ints(p * N), n[p], at[p], bytes[p];
  MPI_Count long_n[p];
  MPI_Aint long_at[p], long_bytes[p];
  MPI_Datatype t = MPI_INT, types[p];
  FOR(r, p) long_n[r] = n[r] = N, long_at[r] = at[r] = (p - 1 - r) * N, long_bytes[r] = bytes[r] = at[r] * 4, types[r] = t;
  /* What MPI ignores may be anything. */
  const MPI_Count *roots_n = me == ROOT ? long_n : (MPI_Count *)8;

  SAME(Bcast, me == ROOT ? in : out, N, t, ROOT, world), CHECK(me == ROOT || out[2] == value(ROOT, 2));
  SAME(Reduce, in, out, N, t, MPI_SUM, ROOT, world), CHECK(me != ROOT || out[2] == sum_below(p, 2));
  SAME(Allreduce, in, out, N, t, MPI_SUM, world), CHECK(out[2] == sum_below(p, 2));
  SAME(Scan, in, out, N, t, MPI_SUM, world), CHECK(out[2] == sum_below(me + 1, 2));
  SAME(Exscan, in, out, N, t, MPI_SUM, world), CHECK(me == 0 || out[2] == sum_below(me, 2));
  SAME(Reduce_scatter_block, in, out, N, t, MPI_SUM, world), CHECK(out[2] == sum_below(p, me * N + 2));
  CALL(Reduce_scatter, (in, out, long_n, t, MPI_SUM, world), (in, out, n, t, MPI_SUM, world));
  CHECK(out[2] == sum_below(p, me * N + 2));
  SAME(Allgather, in, N, t, out, N, t, world), CHECK(out[N + 2] == value(1, 2));
  SAME(Gather, in, N, t, out, N, t, ROOT, world), CHECK(me != ROOT || out[2] == value(0, 2));
  SAME(Scatter, in, N, t, out, N, t, ROOT, world), CHECK(out[2] == value(ROOT, me * N + 2));
  SAME(Alltoall, in, N, t, out, N, t, world), CHECK(out[N + 2] == value(1, me * N + 2));
  CALL(Allgatherv, (in, N, t, out, long_n, long_at, t, world), (in, N, t, out, n, at, t, world));
  FOR(r, p) CHECK(out[at[r] + 2] == value(r, 2));
  CALL(Gatherv, (in, N, t, out, roots_n, long_at, t, ROOT, world), (in, N, t, out, n, at, t, ROOT, world));
  FOR(r, me == ROOT ? p : 0) CHECK(out[at[r] + 2] == value(r, 2));
  CALL(Scatterv, (in, roots_n, long_at, t, out, N, t, ROOT, world), (in, n, at, t, out, N, t, ROOT, world));
  CHECK(out[2] == value(ROOT, at[me] + 2));
  CALL(Alltoallv, (in, long_n, long_at, t, out, long_n, long_at, t, world), (in, n, at, t, out, n, at, t, world));
  FOR(r, p) CHECK(out[at[r] + 2] == value(r, at[me] + 2));
  CALL(Alltoallw, (in, long_n, long_bytes, types, out, long_n, long_bytes, types, world), (in, n, bytes, types, out, n, bytes, types, world));
  FOR(r, p) CHECK(out[at[r] + 2] == value(r, at[me] + 2));

  MPI_Request request;
  CALL(Iallgatherv, (in, N, t, out, long_n, long_at, t, world, &request), (in, N, t, out, n, at, t, world, &request));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  FOR(r, p) CHECK(out[at[r] + 2] == value(r, 2));
  if (is_large) MPI_Alltoallw_init_c(in, long_n, long_bytes, types, out, long_n, long_bytes, types, world, MPI_INFO_NULL, &request);
  else MPI_Alltoallw_init(in, n, bytes, types, out, n, bytes, types, world, MPI_INFO_NULL, &request);
  CLEAR(), MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_Request_free(&request);
  FOR(r, p) CHECK(out[at[r] + 2] == value(r, at[me] + 2));
  release(in, p * N), release(out, p * N);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  FOR(turn, size_of(MPI_COMM_WORLD)) all_collectives(turn == rank_of(MPI_COMM_WORLD) && MPI_Bcast_c != NULL);
  finish();
}
