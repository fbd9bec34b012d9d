/* Makes each kind of first call on a thread with the least stack that the system allows. */
#include <limits.h>
#include <pthread.h>

#include "check.h"

enum { CALLS = 8, N = 40000 };

static MPI_Comm comm;
static MPI_Datatype strided;
static int call, *input, *output, counts[] = {N, N}, places[] = {0, N};

static void *make_call(void *unused) {
  switch (call) {
    case 0: MPI_Barrier(MPI_COMM_WORLD); break;
    case 1: MPI_Allreduce(input, output, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); break;
    case 2: MPI_Allreduce(input, output, N, MPI_INT, MPI_SUM, comm); break;
    case 3: MPI_Bcast(input, 1, strided, 0, comm); break;
    case 4: MPI_Alltoallv(input, counts, places, MPI_INT, output, counts, places, MPI_INT, comm); break;
    case 5: MPI_Reduce_scatter(input, output, counts, MPI_INT, MPI_SUM, comm); break;
    case 6: MPI_Allreduce(input, output, 1, MPI_2INT, MPI_MAXLOC, comm); break;
    default: MPI_Comm_free(&comm);
  }
  return unused;
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Type_vector(N, 1, 2, MPI_INT, &strided), MPI_Type_commit(&strided);
  input = values(0, 2 * N), output = ints(2 * N);
  for (call = 0; call < CALLS; call++) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes), pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    CHECK(pthread_create(&thread, &attributes, make_call, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(call != 2 || output[N - 1] == 2 * value(0, N - 1));
  }
  MPI_Type_free(&strided);
  finish();
}
