/* Shows which algorithm the MPI library ran, on four ranks. It must be linked with -rdynamic.
 *
 *   thresholds BYTES COLLECTIVE...
 *
 * Each collective gets a line for chars and one for ints, with a sign of what ran for blocks of one
 * element less than BYTES, of BYTES, and of one element more. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "check.h"

enum { RANKS = 4 };

/* What this rank has seen of the current call. */
static char sign[64];
static int messages;

#ifdef OPEN_MPI
/* The sign is the name of the first algorithm that is entered. All take only integers and
 * pointers, and at most 12, so one signature passes them on. */
#define WATCH(collective, algorithm) WATCH_AS(ompi_coll_base_##collective##_##algorithm, #algorithm)
#define WATCH_AS(function, name)                                                                       \
  int function(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l) { \
    if (!*sign) strcpy(sign, name);                                                                    \
    return ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))(a, b, c, d, e, f, g, h, i, j, k, l);  \
  }

WATCH(bcast_intra, basic_linear) WATCH(bcast_intra, pipeline)
WATCH(reduce_intra, binomial) WATCH(reduce_intra, pipeline)
WATCH(allreduce_intra, basic_linear) WATCH(allreduce_intra, ring)
WATCH(allgather_intra, bruck) WATCH(allgather_intra, ring)
WATCH(allgatherv_intra, bruck) WATCH(allgatherv_intra, ring)
WATCH(alltoall_intra, pairwise) WATCH(alltoall_intra, linear_sync)
WATCH(gather_intra, binomial) WATCH(gather_intra, linear_sync)
WATCH(scatter_intra, binomial) WATCH(scatter_intra, linear_nb)
WATCH(reduce_scatter_intra, butterfly) WATCH(reduce_scatter_intra, ring)
WATCH(reduce_scatter_block_intra, butterfly) WATCH(reduce_scatter_block, basic_linear)
#else
/* MPICH hides its functions, so the sign is the most messages that a rank hands to UCX. */
void *ucp_tag_send_nbx(void *peer, const void *data, size_t count, unsigned long long tag, const void *options) {
  messages++;
  return ((__typeof__(ucp_tag_send_nbx) *)dlsym(RTLD_NEXT, "ucp_tag_send_nbx"))(peer, data, count, tag, options);
}
#endif

/* Where blocks may differ, they do, and `n` is their mean. */
static void call(const char *name, const void *in, void *out, int n, MPI_Datatype type) {
  MPI_Comm world = MPI_COMM_WORLD;
  int counts[] = {n - 300, n + 100, n + 100, n + 100}, places[] = {0, n - 300, 2 * n - 200, 3 * n - 100};
  if (!strcmp(name, "bcast")) MPI_Bcast(out, n, type, 0, world);
  if (!strcmp(name, "reduce")) MPI_Reduce(in, out, n, type, MPI_BOR, 0, world);
  if (!strcmp(name, "allreduce")) MPI_Allreduce(in, out, n, type, MPI_BOR, world);
  if (!strcmp(name, "allgather")) MPI_Allgather(in, n, type, out, n, type, world);
  if (!strcmp(name, "allgatherv")) MPI_Allgatherv(in, counts[rank_of(world)], type, out, counts, places, type, world);
  if (!strcmp(name, "alltoall")) MPI_Alltoall(in, n, type, out, n, type, world);
  if (!strcmp(name, "gather")) MPI_Gather(in, n, type, out, n, type, 0, world);
  if (!strcmp(name, "scatter")) MPI_Scatter(in, n, type, out, n, type, 0, world);
  if (!strcmp(name, "reduce_scatter")) MPI_Reduce_scatter(in, out, counts, type, MPI_BOR, world);
  if (!strcmp(name, "reduce_scatter_block")) MPI_Reduce_scatter_block(in, out, n, type, MPI_BOR, world);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int bytes = atoi(argv[1]), room = RANKS * (bytes / 4 + 1), me = rank_of(MPI_COMM_WORLD);
  int *in = values(me, room), *out = ints(room);
  CHECK(size_of(MPI_COMM_WORLD) == RANKS);
  FOR(c, argc - 2) FOR(wide, 2) {
    if (me == 0) printf("%s", argv[c + 2]);
    FOR(step, 3) {
      *sign = messages = 0;
      call(argv[c + 2], in, out, bytes / (wide ? 4 : 1) + step - 1, wide ? MPI_INT : MPI_UNSIGNED_CHAR);
      int is_named = *sign, most = messages;
      MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
      if (!is_named) snprintf(sign, sizeof sign, "%d", most);
      if (me == 0) printf(" %s", sign);
    }
    if (me == 0) puts("");
  }
  release(in, room), release(out, room);
  finish();
}
