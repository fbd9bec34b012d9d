/* A long nonblocking sum has to arrive while the ranks make no call of MPI. Looking at the buffer is
 * not legal, but it is the only way to see that. */
#include <unistd.h>

#include "check.h"

enum { COUNT = 1 << 18 };
static long data[COUNT];

int main(int argc, char **argv) {
  int size;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < COUNT; i++) data[i] = 1;
    MPI_Iallreduce(MPI_IN_PLACE, data, COUNT, MPI_LONG, MPI_SUM, MPI_COMM_WORLD, &request);
    for (int i = 0; i < COUNT; i++)
      while (((volatile long *)data)[i] != size) usleep(1000);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  finish();
}
