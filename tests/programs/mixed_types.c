/* Collectives whose ranks describe the same doubles with different datatypes.
 *
 *   mixed_types 6,3000 bcast:2 allgatherv:3
 *
 * runs bcast on the first two ranks and allgatherv on the first three, with blocks of each length.
 * A length is a multiple of 6. Each call is legal. Operations commute, and the send arguments
 * describe the block even where MPI ignores them. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

#include "check.h"

enum { MOST_RANKS = 4, FORMS = 6 };

/* An element holds `doubles` doubles, `stride` apart, and begins `shift` doubles past its address. */
typedef struct { int doubles, stride, shift; } Form;

/* Blocks that follow each other. Counts and displacements are in elements. */
typedef struct {
  Form form;
  MPI_Datatype type, types[MOST_RANKS];
  int counts[MOST_RANKS], displs[MOST_RANKS], byte_displs[MOST_RANKS], length;
  double *data;
} Buffer;

static struct { const char *name; MPI_Comm comm; int ranks, me, root, length, turn, in_place; } call;
static Form reduced;

/* MPICH never gives up its core, so with more ranks than cores each message would take a time slice. */
unsigned ucp_worker_progress(void *worker) {
  static unsigned (*progress)(void *);
  if (!progress) progress = (unsigned (*)(void *))dlsym(RTLD_NEXT, __func__);
  unsigned events = progress(worker);
  if (!events) sched_yield();
  return events;
}

static int is(const char *name) { return strcmp(call.name, name) == 0; }
static int has(const char *part) { return strstr(call.name, part) != NULL; }
static int reduces(void) { return has("reduce") || has("scan"); }
static int varies(void) { return is("reduce_scatter") || strchr("vw", call.name[strlen(call.name) - 1]); }

/* The ranks of a reduction must pass the same count, so there only the gaps differ. */
static Form form(int index) {
  Form forms[FORMS] = {{1, 1, 0}, {1, 2, 0}, {3, 1, 0}, {call.length, 1, 0}, {6, 3, 0}, {2, 1, 8}};
  Form chosen = forms[index % FORMS];
  if (reduces()) chosen.doubles = call.turn % 2 ? 3 : 1;
  return chosen;
}

static int place(Form form, int index) { return form.shift + index * form.stride; }

/* The doubles that go from one rank to another. Where blocks vary, some are empty. */
static int length(int from, int to) {
  int key = has("alltoall") ? from + to : has("scatter") ? to : from;
  return call.length * (varies() ? (key + call.turn + 1) % 3 : 1);
}

static double sent(int from, int to, int index) {
  return value(from, index) + (has("alltoall") || has("scatter") ? 1e6 * to : 0);
}

static double received(int from, int index) {
  if (!reduces()) return sent(from, call.me, index);
  double sum = 0;
  FOR(rank, is("scan") ? call.me + 1 : is("exscan") ? call.me : call.ranks) sum += sent(rank, call.me, index);
  return sum;
}

static Buffer buffer(Form form, int blocks, const int *lengths) {
  Buffer it = {.form = form};
  MPI_Aint shift = form.shift * sizeof(double), extent = form.doubles * form.stride * sizeof(double);
  MPI_Datatype strided, shifted;
  MPI_Type_vector(form.doubles, 1, form.stride, MPI_DOUBLE, &strided);
  MPI_Type_create_hindexed_block(1, 1, &shift, strided, &shifted);
  MPI_Type_create_resized(shifted, shift, extent, &it.type);
  MPI_Type_commit(&it.type), MPI_Type_free(&strided), MPI_Type_free(&shifted);
  if (extent == sizeof(double) && !shift) MPI_Type_free(&it.type), it.type = MPI_DOUBLE;
  int elements = 0;
  FOR(block, blocks) {
    it.types[block] = it.type, it.counts[block] = lengths[block] / form.doubles;
    it.displs[block] = elements, it.byte_displs[block] = elements * extent;
    elements += it.counts[block];
  }
  it.length = place(form, elements * form.doubles) + GUARD;
  it.data = malloc(it.length * sizeof(double));
  FOR(i, it.length) it.data[i] = UNTOUCHED;
  return it;
}

static double *at(Buffer *it, int block, int index) {
  return it->data + place(it->form, it->displs[block] * it->form.doubles + index);
}

static void discard(Buffer *it) {
  if (it->type != MPI_DOUBLE) MPI_Type_free(&it->type);
  free(it->data);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)type;
  FOR(i, *count * reduced.doubles) ((double *)inout)[place(reduced, i)] += ((double *)in)[place(reduced, i)];
}

static void invoke(Buffer *in, Buffer *out, int in_place) {
  void *from = in_place && !has("scatter") ? MPI_IN_PLACE : in->data, *to = out->data;
  void *scattered = in_place ? MPI_IN_PLACE : to;
  MPI_Datatype s = in->type, r = out->type;
  MPI_Comm comm = call.comm;
  int sends = in->counts[0], receives = out->counts[0], root = call.root;
  MPI_Op op;
  MPI_Op_create(add, 1, &op), reduced = in->form;
  if (is("bcast")) MPI_Bcast(to, receives, r, root, comm);
  else if (is("gather")) MPI_Gather(from, sends, s, to, receives, r, root, comm);
  else if (is("gatherv")) MPI_Gatherv(from, sends, s, to, out->counts, out->displs, r, root, comm);
  else if (is("scatter")) MPI_Scatter(from, sends, s, scattered, receives, r, root, comm);
  else if (is("scatterv")) MPI_Scatterv(from, in->counts, in->displs, s, scattered, receives, r, root, comm);
  else if (is("allgather")) MPI_Allgather(from, sends, s, to, receives, r, comm);
  else if (is("allgatherv")) MPI_Allgatherv(from, sends, s, to, out->counts, out->displs, r, comm);
  else if (is("alltoall")) MPI_Alltoall(from, sends, s, to, receives, r, comm);
  else if (is("alltoallv")) MPI_Alltoallv(from, in->counts, in->displs, s, to, out->counts, out->displs, r, comm);
  else if (is("alltoallw"))
    MPI_Alltoallw(from, in->counts, in->byte_displs, in->types, to, out->counts, out->byte_displs, out->types, comm);
  else if (is("reduce")) MPI_Reduce(from, to, sends, s, op, root, comm);
  else if (is("allreduce")) MPI_Allreduce(from, to, sends, s, op, comm);
  else if (is("scan")) MPI_Scan(from, to, sends, s, op, comm);
  else if (is("exscan")) MPI_Exscan(from, to, sends, s, op, comm);
  else if (is("reduce_scatter")) MPI_Reduce_scatter(from, to, in->counts, s, op, comm);
  else if (is("reduce_scatter_block")) MPI_Reduce_scatter_block(from, to, sends, s, op, comm);
  else CHECK(!"the collective is known");
  MPI_Op_free(&op);
}

/* One call. The whole output is checked, with its gaps. */
static void exercise(void) {
  int me = call.me, is_root = me == call.root, sends[MOST_RANKS], receives[MOST_RANKS];
  int to_root = is("reduce") || is("gather") || is("gatherv"), from_root = is("scatter") || is("scatterv");
  int in_blocks = has("alltoall") || has("scatter") ? call.ranks : 1;
  int out_blocks = has("alltoall") || has("gather") ? call.ranks : 1;
  int in_place = is("bcast") ? is_root : call.in_place && (is_root || !(to_root || from_root));
  FOR(rank, call.ranks) sends[rank] = length(me, rank), receives[rank] = length(rank, me);

  Buffer out = buffer(form(call.turn + me), out_blocks, receives), wanted = buffer(out.form, out_blocks, receives);
  Buffer in = buffer(reduces() ? out.form : form(call.turn + 2 * me + 1), in_blocks, sends);
  FOR(to, in_blocks) FOR(i, sends[to]) *at(&in, to, i) = sent(me, to, i);
  FOR(block, out_blocks) FOR(i, receives[block]) {
    *at(&wanted, block, i) = received(out_blocks > 1 ? block : call.root, i);
    int is_input = has("alltoall") || out_blocks == 1 || block == me;
    if (in_place && is_input) *at(&out, block, i) = sent(me, has("alltoall") ? block : me, i);
  }

  invoke(&in, &out, in_place);
  int has_output = to_root ? is_root : !(is("exscan") && me == 0);
  FOR(i, has_output ? out.length : 0) {
    if (out.data[i] == wanted.data[i]) continue;
    fprintf(stderr, "%s of %d on rank %d of %d, turn %d%s: double %d is %g, not %g\n", call.name, call.length, me,
            call.ranks, call.turn, in_place ? ", in place" : "", i, out.data[i], wanted.data[i]);
    MPI_Abort(MPI_COMM_WORLD, 3);
  }
  discard(&in), discard(&out), discard(&wanted);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm first[MOST_RANKS + 1];
  call.me = rank_of(MPI_COMM_WORLD);
  CHECK(size_of(MPI_COMM_WORLD) == MOST_RANKS);
  for (int ranks = 2; ranks <= MOST_RANKS; ranks++) MPI_Comm_split(MPI_COMM_WORLD, call.me < ranks, 0, &first[ranks]);
  for (char **task = argv + 2; *task; task++) {
    if (call.me == 0) puts(*task), fflush(stdout);
    call.name = strtok(*task, ":"), call.ranks = atoi(strtok(NULL, "")), call.comm = first[call.ranks];
    for (char *rest = argv[1]; *rest && call.me < call.ranks; rest += *rest == ',') {
      call.length = strtol(rest, &rest, 10);
      FOR(round, is("bcast") || has("reduce_scatter") ? FORMS : 2 * FORMS) {
        call.turn = round % FORMS, call.in_place = round / FORMS, call.root = (round + call.in_place) % call.ranks;
        exercise();
      }
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  for (int ranks = 2; ranks <= MOST_RANKS; ranks++) MPI_Comm_free(&first[ranks]);
  finish();
}
