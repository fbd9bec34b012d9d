/* Times MPI_X against the library's own in one launch, and prints a row of CSV for each cell. Under
 * `collsel run` that is collsel against the MPI library. Alone, it is the library against itself:
 * a control, which should give 1.00.
 *
 *   cd bench && mpicc -O3 *.c -o collectives
 *   mpirun -n 2 --bind-to core collsel run --profile tuned -- ./collectives
 *
 * A sample is the slowest rank's time for one call, and a time is the median of the samples. */
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>

#include "call.h"
#include "library.h"
#include "options.h"
#include "team.h"

/* The timed calls of a block, and the rounds that a cell should have time for. */
enum { MIN_BLOCK = 2, MAX_BLOCK = 10, ROUNDS = 4 };

/* Cores are near if the hop is shorter than this both before and after a cell. */
enum { NEAR_NS = 150 };

typedef struct {
  int contestants, count;
  int64_t times_ns[CONTESTANTS][MAX_SAMPLES + MAX_BLOCK];
} Samples;

/* Makes one untimed call for each contestant, and sizes blocks by how long that took. */
static int choose_block(Call *call, int contestants, const Options *options) {
  int64_t start_ns = now_ns();
  for (int contestant = 0; contestant < contestants; contestant++) call_time_ns(call, contestant);
  int64_t calls = options->cell_ns / (ROUNDS * team_max(now_ns() - start_ns + 1));
  return calls < MIN_BLOCK ? MIN_BLOCK : calls > MAX_BLOCK ? MAX_BLOCK : calls;
}

/* The contestants take turns in short blocks, and each round another goes first. */
static void race(Call *call, Samples *samples, const Options *options) {
  int block = choose_block(call, samples->contestants, options), warm_up = (block + 3) / 4;
  int64_t end_ns = now_ns() + options->cell_ns;
  for (int round = 0; samples->count < MAX_SAMPLES; round++) {
    for (int turn = 0; turn < samples->contestants; turn++) {
      Contestant contestant = (round + turn) % samples->contestants;
      for (int index = -warm_up; index < block; index++) {
        int64_t time_ns = call_time_ns(call, contestant);
        if (index >= 0) samples->times_ns[contestant][samples->count + index] = time_ns;
      }
    }
    samples->count += block;
    if (team_max(now_ns() > end_ns) && samples->count >= options->min_samples) break;
  }
}

static double slowest_median_us(Samples *samples, Contestant contestant) {
  int64_t *times_ns = samples->times_ns[contestant];
  LIBRARY(Allreduce)(MPI_IN_PLACE, times_ns, samples->count, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  return median_ns(times_ns, samples->count) / 1e3;
}

static void measure(Collective collective, size_t bytes, const Options *options) {
  const char *name = collective_name(collective);
  Call call = call_new(collective, bytes);
  if (!call_is_right(&call, TUNED)) stop(1, "MPI's %s of %zu bytes is wrong", name, bytes);
  if (!call_is_right(&call, NATIVE)) stop(1, "PMPI's %s of %zu bytes is wrong", name, bytes);

  bool is_least = collective == BARRIER || (collective == ALLREDUCE && call.count == 1);
  bool has_exchange = is_least && team.has_cores;
  Samples samples = {.contestants = has_exchange ? CONTESTANTS : EXCHANGE};
  int64_t before_ns = team.has_cores ? team_hop_ns() : 0;
  race(&call, &samples, options);
  int64_t after_ns = team.has_cores ? team_hop_ns() : 0;
  int hop_ns = before_ns > after_ns ? before_ns : after_ns;

  double us[CONTESTANTS] = {0};
  for (int each = 0; each < samples.contestants; each++) us[each] = slowest_median_us(&samples, each);
  if (team.rank != 0) return;
  printf("%s,%zu,%d,%.3f,%.3f,%.3f,", name, bytes, samples.count, us[TUNED], us[NATIVE],
         us[NATIVE] / us[TUNED]);
  if (has_exchange) printf("%.3f", us[EXCHANGE]);
  if (team.has_cores) {
    printf(",%d,%s\n", hop_ns, hop_ns < NEAR_NS ? "near" : "far");
  } else {
    puts(",,unknown");
  }
}

int main(int count, char **words) {
  /* Rows are held back to the end, since the launcher needs a core to pass them on. */
  static char rows[1 << 16];
  MPI_Init(&count, &words);
  setvbuf(stdout, rows, _IOFBF, sizeof rows);
  team_join();
  Options options = options_parse(count, words);
  if (team.rank == 0) puts("collective,bytes,samples,tuned_us,native_us,speedup,exchange_us,hop_ns,cores");
  if (options.wanted[BARRIER]) measure(BARRIER, 0, &options);
  for (Collective collective = BCAST; collective < COLLECTIVES; collective++) {
    if (!options.wanted[collective]) continue;
    for (size_t bytes = options.min_bytes; bytes < options.max_bytes; bytes *= 4) {
      measure(collective, bytes, &options);
    }
    measure(collective, options.max_bytes, &options);
  }
  fflush(stdout);
  return MPI_Finalize();
}
