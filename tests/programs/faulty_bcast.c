/* A library to preload, under which MPI_Bcast of 512 doubles fails on rank FAULT_RANK. FAULT is
 * "hang", or the number of the signal that the rank then gets. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int PMPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (count == 512 && type == MPI_DOUBLE && rank == atoi(getenv("FAULT_RANK"))) {
        while (strcmp(getenv("FAULT"), "hang") == 0) pause();
        raise(atoi(getenv("FAULT")));
    }
    return ((__typeof__(PMPI_Bcast) *)dlsym(RTLD_NEXT, "PMPI_Bcast"))(buffer, count, type, root, comm);
}
