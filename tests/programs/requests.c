/* requests FILE served|passed-on [threads]: what MPI promises of nonblocking and persistent collectives. */
#define AS_WRITTEN
#include <pthread.h>
#include <unistd.h>

#include "check.h"
#include "forms.h"

/* More than the transports hold, so that no call ends unless all its ranks move it. */
enum { N = 1 << 18 };

static MPI_Comm world, other;
static int p, me;
/* Whether the library makes the calls. Its own faults are then left alone. */
static int is_passed_on;

static int *start_sum(int n, int persistent, MPI_Comm comm, MPI_Request *request) {
  int *data = values(rank_of(comm), n);
  if (!persistent) MPI_Iallreduce(MPI_IN_PLACE, data, n, MPI_INT, MPI_SUM, comm, request);
  else INIT(Allreduce)(MPI_IN_PLACE, data, n, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, request), MPI_Start(request);
  return data;
}

static void check_sum(int *data, int n, int persistent, MPI_Request *request) {
  FOR(i, n) CHECK(data[i] == sum_below(p, i));
  CHECK((*request != MPI_REQUEST_NULL) == persistent);
  if (persistent) MPI_Request_free(request);
  release(data, n);
}

enum { RECEIVE, PROBE, FENCE, FILE_CALL, SPLIT, OWN_CALL, LIBRARYS_CALL, WAITS };

/* Rank 0 blocks in another call, which the others join only once the sum is done. */
static void progress(const char *path) {
  int *exposed;
  MPI_Win window;
  MPI_File file;
  MPI_Comm ring;
  MPI_Win_allocate(4096, 1, MPI_INFO_NULL, other, &exposed, &window), MPI_Win_fence(0, window);
  MPI_Cart_create(other, 1, &p, &(int){1}, 0, &ring);
  FOR(wait, WAITS) FOR(persistent, 2) {
    MPI_Request request;
    MPI_Comm made;
    int *data = start_sum(N, persistent, world, &request), word = me, heard[2];
    if (me != 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (wait <= PROBE && me == 1) MPI_Send(&word, 1, MPI_INT, 0, 0, other);
    if (wait == PROBE && me == 0) MPI_Probe(1, 0, other, MPI_STATUS_IGNORE);
    if (wait <= PROBE && me == 0) MPI_Recv(&word, 1, MPI_INT, 1, 0, other, MPI_STATUS_IGNORE);
    if (wait == FENCE) MPI_Put(&word, me == 1, MPI_INT, 0, 0, me == 1, MPI_INT, window), MPI_Win_fence(0, window);
    if (wait == FILE_CALL) {
      CHECK(MPI_File_open(other, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) == MPI_SUCCESS);
      MPI_File_write_at_all(file, me * sizeof me, &me, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_File_close(&file);
    }
    if (wait == SPLIT) MPI_Comm_split(other, 0, me, &made), MPI_Comm_free(&made);
    if (wait == OWN_CALL) counts_its_ranks(other, p);
    if (wait == LIBRARYS_CALL) MPI_Neighbor_allgather(&word, 1, MPI_INT, heard, 1, MPI_INT, ring);
    MPI_Wait(&request, MPI_STATUS_IGNORE), check_sum(data, N, persistent, &request);
  }
  CHECK(me != 0 || *exposed == 1);
  MPI_Win_free(&window), MPI_Comm_free(&ring);
}

/* Each way to end requests, on a mixture: a receive, a send, and long and short sums of both forms.
 * MPICH 4.0 takes its own persistent collectives for active after they have ended. */
static void endings(void) {
  enum { ALL = 7 };
  int persistent[] = {0, 0, !is_passed_on, !is_passed_on};
  FOR(way, 9) {
    MPI_Request requests[ALL] = {MPI_REQUEST_NULL};
    MPI_Status statuses[ALL];
    int *data[4], heard = -1, ended = 0, flag, index, indices[ALL], count;
    MPI_Irecv(&heard, 1, MPI_INT, (me + p - 1) % p, MPI_ANY_TAG, world, &requests[1]);
    FOR(k, 4) data[k] = start_sum(k % 2 ? N : 1, persistent[k], world, &requests[2 + k]);
    MPI_Issend(&me, 1, MPI_INT, (me + 1) % p, way, world, &requests[6]);
    while (ended < ALL - 1) {
      MPI_Request *next = &requests[1 + ended];
      if (way == 0) MPI_Wait(next, statuses), MPI_Test_cancelled(statuses, &flag), CHECK(!flag), ended++;
      if (way == 1) MPI_Test(next, &flag, statuses), ended += flag;
      if (way == 2) MPI_Waitall(ALL, requests, statuses), CHECK(statuses[1].MPI_TAG == way), ended = ALL - 1;
      if (way == 3) MPI_Testall(ALL, requests, &flag, statuses), ended = flag * (ALL - 1);
      if (way == 4) MPI_Waitany(ALL, requests, &index, statuses), CHECK(index > 0), ended++;
      if (way == 5) MPI_Testany(ALL, requests, &index, &flag, statuses), CHECK(!flag || index > 0), ended += flag;
      if (way == 6) MPI_Waitsome(ALL, requests, &count, indices, statuses), CHECK(count > 0), ended += count;
      if (way == 7) MPI_Testsome(ALL, requests, &count, indices, statuses), CHECK(count >= 0), ended += count;
      if (way == 8 && (MPI_Request_get_status(MPI_Request_f2c(MPI_Request_c2f(*next)), &flag, statuses), flag)) {
        CHECK(*next != MPI_REQUEST_NULL), MPI_Wait(next, MPI_STATUS_IGNORE), ended++;
      }
    }
    MPI_Waitany(ALL, requests, &index, MPI_STATUS_IGNORE), CHECK(index == MPI_UNDEFINED && heard == (me + p - 1) % p);
    FOR(k, 4) check_sum(data[k], k % 2 ? N : 1, persistent[k], &requests[2 + k]);
    MPI_Barrier(world);
  }
}

/* Starting a call waits for nobody, also on a communicator that has made none. */
static void starting_is_local(void) {
  MPI_Comm fresh[3];
  MPI_Request request;
  MPI_Comm_dup(world, &fresh[0]), MPI_Comm_split(world, 0, me, &fresh[1]);
  MPI_Comm_idup(world, &fresh[2], &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  FOR(c, 3) {
    if (me == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    int *data = start_sum(5, 0, fresh[c], &request);
    if (me == 0) MPI_Send(NULL, 0, MPI_INT, 1, 0, other);
    MPI_Wait(&request, MPI_STATUS_IGNORE), check_sum(data, 5, 0, &request), MPI_Comm_free(&fresh[c]);
  }
}

/* More calls than a communicator has slots, with blocking ones between, ended from the last. */
static void many_at_once(void) {
  enum { CALLS = 60 };
  MPI_Request requests[CALLS];
  int *data[CALLS];
  FOR(c, CALLS) {
    data[c] = start_sum(c * c * 7, 0, c % 5 ? world : other, &requests[c]);
    if (c % 9 == 0) counts_its_ranks(world, p);
  }
  for (int c = CALLS; c--;) MPI_Wait(&requests[c], MPI_STATUS_IGNORE), check_sum(data[c], c * c * 7, 0, &requests[c]);
}

/* Each rank starts them in its own order, beside a persistent message, with new data every time. */
static void persistent_calls_in_any_order(void) {
  enum { CALLS = 9, LENGTH = 3000 };
  MPI_Request requests[CALLS + 2], turned[CALLS + 2];
  int *data[CALLS], heard;
  FOR(c, CALLS) INIT(Bcast)(data[c] = ints(LENGTH), LENGTH, MPI_INT, c % p, world, MPI_INFO_NULL, &requests[c]);
  MPI_Send_init(&me, 1, MPI_INT, (me + 1) % p, 0, world, &requests[CALLS]);
  MPI_Recv_init(&heard, 1, MPI_INT, (me + p - 1) % p, 0, world, &requests[CALLS + 1]);
  FOR(round, 4) {
    FOR(c, CALLS) FOR(i, LENGTH) data[c][i] = value(me, round + c + i);
    FOR(c, CALLS + 2) turned[c] = requests[(c + 3 * me + round) % (CALLS + 2)];
    MPI_Startall(CALLS + 2, turned), MPI_Waitall(CALLS + 2, turned, (MPI_Status[CALLS + 2]){0});
    FOR(c, CALLS) FOR(i, LENGTH) CHECK(data[c][i] == value(c % p, round + c + i));
    CHECK(heard == (me + p - 1) % p);
  }
  /* The last is left to MPI_Finalize. */
  FOR(c, CALLS + 2) if (c != CALLS - 1) MPI_Request_free(&requests[c]);
}

static void add_evens(void *lefts, void *rights, int *count, MPI_Datatype *type) {
  int bytes;
  MPI_Type_size(*type, &bytes), CHECK(bytes == sizeof(int));
  FOR(i, *count) ((int *)rights)[2 * i] += ((int *)lefts)[2 * i];
}

static void never(void *lefts, void *rights, int *count, MPI_Datatype *type) { CHECK(!lefts && !rights && !count && !type); }

/* The type, the operation and the communicator go first, and others take their handles. Open MPI 4's
 * own calls crash on this. */
static void handles_freed_in_flight(void) {
  FOR(persistent, 2) {
    MPI_Request request;
    MPI_Datatype type;
    MPI_Op op;
    MPI_Comm comm;
    int *data = values(me, 2 * N);
    MPI_Comm_dup(world, &comm), MPI_Op_create(add_evens, 1, &op);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type), MPI_Type_commit(&type);
    if (persistent) INIT(Allreduce)(MPI_IN_PLACE, data, N, type, op, comm, MPI_INFO_NULL, &request);
    else MPI_Iallreduce(MPI_IN_PLACE, data, N, type, op, comm, &request);
    MPI_Op_free(&op), MPI_Type_free(&type), MPI_Comm_free(&comm), CHECK(op == MPI_OP_NULL);
    MPI_Op_create(never, 1, &op), MPI_Type_contiguous(3, MPI_DOUBLE, &type), MPI_Type_commit(&type);
    MPI_Comm_dup(world, &comm), counts_its_ranks(comm, p);
    if (persistent) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    FOR(i, 2 * N) CHECK(data[i] == (i % 2 ? value(me, i) : sum_below(p, i)));
    if (persistent) MPI_Request_free(&request);
    MPI_Op_free(&op), MPI_Type_free(&type), MPI_Comm_free(&comm), release(data, 2 * N);
  }
}

static void *keep_summing(void *comm) {
  FOR(round, 30) {
    MPI_Request request;
    int n = round % 3 ? round : 20000, *data = start_sum(n, round % 2, *(MPI_Comm *)comm, &request);
    if (round % 5 == 0) counts_its_ranks(*(MPI_Comm *)comm, p);
    MPI_Wait(&request, MPI_STATUS_IGNORE), check_sum(data, n, round % 2, &request);
  }
  return NULL;
}

static void threads(void) {
  pthread_t ids[3];
  MPI_Comm comms[3];
  FOR(t, 3) MPI_Comm_dup(world, &comms[t]);
  FOR(t, 3) pthread_create(&ids[t], NULL, keep_summing, &comms[t]);
  FOR(t, 3) pthread_join(ids[t], NULL);
}

/* MPI forbids this, but libraries let the call end as usual. */
static void cancelling(void) {
  int one = 1, sum = 0;
  MPI_Request request;
  if (me > 0) MPI_Recv(NULL, 0, MPI_INT, 0, 9, world, MPI_STATUS_IGNORE);
  MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, world, &request);
  if (me == 0) MPI_Cancel(&request);
  FOR(r, me == 0 ? p - 1 : 0) MPI_Send(NULL, 0, MPI_INT, r + 1, 9, world);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(sum == p);
}

/* Libraries clean up like this, inside MPI_Finalize. */
static int last_call(MPI_Comm self, int key, void *value, void *extra) {
  int one = 1, sum = 0;
  MPI_Request request;
  (void)self, (void)key, (void)value, (void)extra;
  MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, world, &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(sum == p);
  return MPI_SUCCESS;
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, argc > 3 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  world = MPI_COMM_WORLD, p = size_of(world), me = rank_of(world), MPI_Comm_dup(world, &other);
  is_passed_on = !strcmp(argv[2], "passed-on");
  if (argc > 3) threads();
  else progress(argv[1]);
  endings(), starting_is_local(), many_at_once(), persistent_calls_in_any_order();
  if (!is_passed_on) handles_freed_in_flight(), cancelling();
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last_call, &key, NULL), MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  finish();
}
