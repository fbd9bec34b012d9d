/* Collectives from an attribute's delete callback. The next communicator may get the same handle,
 * and must not inherit the ranks. */
#include "check.h"

enum { FREE, DISCONNECT, FREE_WITH_REQUEST, FREE_WITH_REQUEST_ON_RANK_0, WAYS };
enum { NEVER, BEFORE_THE_ATTRIBUTE, AFTER_THE_ATTRIBUTE, BEFORE_ON_RANK_0, FIRST_USES };

static int p, me, key, deletions;

static int count_at_deletion(MPI_Comm comm, int own_key, void *value, void *extra) {
  (void)own_key, (void)value, (void)extra;
  counts_its_ranks(comm, p), counts_its_ranks(MPI_COMM_WORLD, p), counts_its_ranks(comm, p);
  deletions++;
  return MPI_SUCCESS;
}

static void dies(int way, int first_use) {
  MPI_Comm dying, next;
  MPI_Request request;
  int has_request = way == FREE_WITH_REQUEST || (way == FREE_WITH_REQUEST_ON_RANK_0 && me == 0), unused;
  int is_used_before = first_use == BEFORE_THE_ATTRIBUTE || (first_use == BEFORE_ON_RANK_0 && me == 0);
  char longest[MPI_MAX_OBJECT_NAME] = {0};
  MPI_Comm_dup(MPI_COMM_WORLD, &dying);
  if (me == 1) MPI_Comm_set_name(dying, memset(longest, 'n', sizeof longest - 1));
  if (is_used_before) counts_its_ranks(dying, p);
  MPI_Comm_set_attr(dying, key, NULL);
  if (first_use != NEVER && !is_used_before) counts_its_ranks(dying, p);

  /* MPICH calls back only when the request goes. */
  if (has_request) MPI_Recv_init(&unused, 1, MPI_INT, (me + 1) % p, 0, dying, &request);
  CHECK((way == DISCONNECT ? MPI_Comm_disconnect : MPI_Comm_free)(&dying) == MPI_SUCCESS);
  if (has_request) MPI_Request_free(&request);

  MPI_Comm_split(MPI_COMM_WORLD, me == 0, 0, &next), counts_its_ranks(next, me == 0 ? 1 : p - 1);
  MPI_Comm_free(&next);
}

static int refuse_once(MPI_Comm comm, int own_key, void *value, void *extra) {
  static int calls;
  (void)comm, (void)own_key, (void)value, (void)extra;
  return calls++ ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static void what_cannot_be_freed_stays_as_it_was(void) {
  MPI_Comm world = MPI_COMM_WORLD, null = MPI_COMM_NULL, kept;
  int refusing;
  char name[MPI_MAX_OBJECT_NAME];
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN), MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK(MPI_Comm_free(&null) != MPI_SUCCESS && MPI_Comm_free(&world) != MPI_SUCCESS);
  MPI_Comm_get_name(MPI_COMM_WORLD, name, &(int){0}), CHECK(strcmp(name, "MPI_COMM_WORLD") == 0);

  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, refuse_once, &refusing, NULL);
  MPI_Comm_dup(MPI_COMM_WORLD, &kept), MPI_Comm_set_name(kept, "kept");
  /* MPICH reports only the failure of the oldest attribute, which would be collsel's. */
  MPI_Comm_set_attr(kept, refusing, NULL), counts_its_ranks(kept, p);
  CHECK(MPI_Comm_free(&kept) != MPI_SUCCESS);
  MPI_Comm_get_name(kept, name, &(int){0}), CHECK(strcmp(name, "kept") == 0);
  counts_its_ranks(kept, p);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  p = size_of(MPI_COMM_WORLD), me = rank_of(MPI_COMM_WORLD);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, count_at_deletion, &key, NULL);
  FOR(way, WAYS) FOR(first_use, FIRST_USES) dies(way, first_use);
  CHECK(deletions == WAYS * FIRST_USES);
  what_cannot_be_freed_stays_as_it_was();
  finish();
}
