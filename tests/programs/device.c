/* device RUNTIME: after 130 calls, rank 1 loads mock_gpu.c and moves its buffers to the GPU. */
#define _GNU_SOURCE
#define AS_WRITTEN
#include <dlfcn.h>

#include "check.h"
#include "forms.h"

enum { N = 500 };

static void *copy_on_the_host(void *into, const void *from, size_t bytes) { return memcpy(into, from, bytes); }
static void *(*copy)(void *, const void *, size_t) = copy_on_the_host;
static void (*close_memory)(void);

/* collsel's transfers end here, so the memory is closed again before collsel could touch it. */
int PMPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
  int code = ((__typeof__(PMPI_Test) *)dlsym(RTLD_NEXT, "PMPI_Test"))(request, flag, status);
  if (close_memory) close_memory();
  return code;
}

static void call(int kind, int *in, int *out, MPI_Datatype evens) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request request;
  int me = rank_of(world), *data = values(me, 2 * N), counts[] = {N, N}, places[] = {N, 0};
  copy(in, data, 2 * N * sizeof(int)), copy(out, data, 2 * N * sizeof(int));
  if (kind == 0) MPI_Allreduce(in, out, N, MPI_INT, MPI_SUM, world);
  if (kind == 1) MPI_Iallreduce(MPI_IN_PLACE, out, N, MPI_INT, MPI_SUM, world, &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (kind == 2) {
    INIT(Allreduce)(in, out, N, MPI_INT, MPI_SUM, world, MPI_INFO_NULL, &request);
    MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_Request_free(&request);
  }
  if (kind == 3) MPI_Bcast(out, 1, evens, 0, world);
  if (kind == 4) MPI_Alltoallv(in, counts, places, MPI_INT, out, counts, places, MPI_INT, world);
  copy(data, out, 2 * N * sizeof(int));
  FOR(i, 2 * N) {
    int summed = i < N ? sum_below(2, i) : value(me, i), swapped = value(i < N, places[me] + i % N);
    CHECK(data[i] == (kind < 3 ? summed : kind == 3 ? value(i % 2 ? me : 0, i) : swapped));
  }
  release(data, 2 * N);
}

int main(int argc, char **argv) {
  MPI_Datatype evens;
  MPI_Init(&argc, &argv);
  int *buffers = ints(4 * N);
  MPI_Type_vector(N, 1, 2, MPI_INT, &evens), MPI_Type_commit(&evens);
  FOR(i, 130) MPI_Barrier(MPI_COMM_WORLD);
  if (rank_of(MPI_COMM_WORLD) == 1) {
    void *runtime = dlopen(argv[1], RTLD_NOW);
    buffers = ((void *(*)(void))dlsym(runtime, "mock_allocate"))();
    copy = dlsym(runtime, "mock_copy"), close_memory = dlsym(runtime, "mock_close");
  }
  FOR(round, 100) FOR(kind, 5) call(kind, buffers, buffers + 2 * N, evens);
  finish();
}
