/* A communicator of each origin makes an alltoallv, a sum, and another alltoallv. */
#include "check.h"

static void exchange(MPI_Comm comm) {
  int p = size_of(comm), me = rank_of(comm), *own = values(me, p), *all = ints(p), ones[p], places[p];
  FOR(r, p) ones[r] = 1, places[r] = r;
  MPI_Alltoallv(own, ones, places, MPI_INT, all, ones, places, MPI_INT, comm);
  FOR(r, p) CHECK(all[r] == value(r, me));
  release(own, p), release(all, p);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD, made[13], half, inter;
  MPI_Group pair;
  MPI_Request request;
  int p = size_of(world), me = rank_of(world), yes = 1, next = (me + 1) % p, last = (me + p - 1) % p;
  MPI_Comm_group(world, &pair), MPI_Group_incl(pair, 2, (int[]){1, 0}, &pair);
  MPI_Comm_split(world, 0, -me, &made[0]), MPI_Comm_dup(made[0], &made[1]);
  MPI_Comm_dup_with_info(world, MPI_INFO_NULL, &made[2]), MPI_Comm_create(world, pair, &made[3]);
  MPI_Comm_split_type(made[1], MPI_COMM_TYPE_SHARED, me, MPI_INFO_NULL, &made[4]);
  MPI_Cart_create(world, 1, &p, &yes, 1, &made[5]), MPI_Cart_sub(made[5], &yes, &made[6]);
  MPI_Graph_create(world, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &made[7]);
  MPI_Dist_graph_create(world, 1, &me, &yes, &next, &yes, MPI_INFO_NULL, 0, &made[8]);
  MPI_Dist_graph_create_adjacent(world, 1, &last, &yes, 1, &next, &yes, MPI_INFO_NULL, 0, &made[9]);

  MPI_Comm_idup(world, &made[10], &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  made[11] = MPI_COMM_NULL;
  if (me < 2) MPI_Comm_create_group(world, pair, 7, &made[11]);
  MPI_Comm_split(world, me == 0, me, &half), MPI_Intercomm_create(half, 0, world, me == 0, 5, &inter);
  MPI_Intercomm_merge(inter, me == 0, &made[12]);
  FOR(i, 13) if (made[i] != MPI_COMM_NULL) {
    exchange(made[i]), counts_its_ranks(made[i], size_of(made[i])), exchange(made[i]);
    MPI_Comm_free(&made[i]);
  }
  finish();
}
