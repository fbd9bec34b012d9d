/* Prints which of MPI 4's entry points exist, as mpi4py's wheels find out before they emulate one. */
#include <stdio.h>

#define PRINT(name) \
  __attribute__((weak)) int name(); \
  printf(#name " %d\n", name != NULL)

int MPI_Init(int *, char ***), MPI_Finalize(void);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  PRINT(MPI_Session_init);
  PRINT(MPI_Comm_create_from_group);
  PRINT(MPI_Intercomm_create_from_groups);
  PRINT(MPI_Psend_init);
  PRINT(MPI_Send_c);
  return MPI_Finalize();
}
