#define _GNU_SOURCE
#include "team.h"

#include <err.h>
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "library.h"

/* The least, the first and the greatest time from agreeing on a start to the start. */
enum { MIN_LEAD_NS = 1000, FIRST_LEAD_NS = 10000, MAX_LEAD_NS = 5000000 };
enum { PATIENT_POLLS = 1 << 16, HOP_BATCHES = 15, HOP_TRIPS = 16 };

typedef struct {
  int64_t value;
  bool flag;
} Vote;

/* Two cache lines wide, since processors fetch lines in pairs. */
typedef struct {
  alignas(128) _Atomic uint64_t count;
  Vote vote;
} Line;

/* What one rank writes. Votes alternate, since a rank can be one ahead of a reader. */
typedef struct {
  Line votes[2], probe;
} Desk;

Team team;

/* One for each rank, in shared memory; null if there are several hosts. */
static Desk *desks;
static uint64_t votes, probes;
static __typeof__(MPI_Allreduce) *allreduce;

static void map_desks(void) {
  char name[64];
  size_t bytes = team.ranks * sizeof(Desk);
  int file = -1;
  if (team.rank == 0) {
    snprintf(name, sizeof name, "/collsel-bench-%d-%lld", getpid(), (long long)now_ns());
    file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file < 0 || ftruncate(file, bytes) != 0) err(1, "cannot make shared memory %s", name);
  }
  LIBRARY(Bcast)(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (team.rank != 0) file = shm_open(name, O_RDWR, 0);
  desks = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (desks == MAP_FAILED) err(1, "cannot map shared memory %s", name);
  close(file);
  LIBRARY(Barrier)(MPI_COMM_WORLD);
  if (team.rank == 0) shm_unlink(name);
}

static int usable_cores(void) {
  cpu_set_t own, all;
  if (sched_getaffinity(0, sizeof own, &own) != 0) err(1, "cannot read this rank's binding");
  allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  return CPU_COUNT(&all);
}

void team_join(void) {
  MPI_Comm host;
  int neighbours;
  allreduce = LIBRARY(Allreduce);
  PMPI_Comm_rank(MPI_COMM_WORLD, &team.rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &team.ranks);
  PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  PMPI_Comm_size(host, &neighbours);
  PMPI_Comm_free(&host);
  if (neighbours < team.ranks) return;
  map_desks();
  team.has_cores = team.ranks > 1 && usable_cores() >= team.ranks;
}

static void await(const Line *line, uint64_t count) {
  for (unsigned polls = 1; atomic_load_explicit(&line->count, memory_order_acquire) < count; polls++) {
    if (polls % PATIENT_POLLS == 0) {
      /* The other rank may need this core, or a message that the library has yet to push out. */
      int found;
      PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
      sched_yield();
    }
  }
}

/* The greatest value, and whether any rank set the flag. */
static Vote agree(Vote vote) {
  Line *own = &desks[team.rank].votes[++votes % 2];
  own->vote = vote;
  atomic_store_explicit(&own->count, votes, memory_order_release);
  for (int rank = 0; rank < team.ranks; rank++) {
    const Line *line = &desks[rank].votes[votes % 2];
    await(line, votes);
    if (line->vote.value > vote.value) vote.value = line->vote.value;
    vote.flag |= line->vote.flag;
  }
  return vote;
}

int64_t team_max(int64_t value) {
  if (desks) return agree((Vote){.value = value}).value;
  allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

int64_t team_start_ns(void) {
  static int64_t lead_ns = FIRST_LEAD_NS;
  static bool was_late;
  if (!team.has_cores) {
    team_max(0);
    return now_ns();
  }
  Vote latest = agree((Vote){now_ns(), was_late});
  /* The lead settles where about one start in a hundred is missed, which no median notices. */
  lead_ns = latest.flag ? lead_ns * 3 / 2 : lead_ns - lead_ns / 256;
  if (lead_ns < MIN_LEAD_NS) lead_ns = MIN_LEAD_NS;
  if (lead_ns > MAX_LEAD_NS) lead_ns = MAX_LEAD_NS;
  int64_t deadline_ns = latest.value + lead_ns, time_ns = now_ns();
  was_late = time_ns > deadline_ns;
  while (time_ns < deadline_ns) time_ns = now_ns();
  return time_ns;
}

void team_exchange(void) {
  if (team.rank > 1) return;
  atomic_store_explicit(&desks[team.rank].probe.count, ++probes, memory_order_release);
  await(&desks[1 - team.rank].probe, probes);
}

static void round_trip(void) {
  if (team.rank == 0) {
    team_exchange();
  } else if (team.rank == 1) {
    await(&desks[0].probe, ++probes);
    atomic_store_explicit(&desks[1].probe.count, probes, memory_order_release);
  }
}

int64_t team_hop_ns(void) {
  int64_t batches_ns[HOP_BATCHES];
  for (int batch = 0; batch < HOP_BATCHES; batch++) {
    int64_t start_ns = now_ns();
    for (int trip = 0; trip < HOP_TRIPS; trip++) round_trip();
    batches_ns[batch] = now_ns() - start_ns;
  }
  return team_max(median_ns(batches_ns, HOP_BATCHES) / (2 * HOP_TRIPS));
}

static int ascending(const void *left, const void *right) {
  int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
  return (a > b) - (a < b);
}

double median_ns(int64_t *times_ns, int count) {
  qsort(times_ns, count, sizeof *times_ns, ascending);
  return (times_ns[(count - 1) / 2] + times_ns[count / 2]) / 2.0;
}
