/* The ranks' own means of agreeing and starting together, which belong to no contestant. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef struct {
  int rank, ranks;
  /* Whether there are several ranks, all on one host, with a core each. */
  bool has_cores;
} Team;

extern Team team;

static inline int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* Every rank must call each of the functions below. */

/* Fills in `team`. */
void team_join(void);

/* The greatest of the ranks' values. It is a barrier too. */
int64_t team_max(int64_t value);

/* Returns on all ranks at once, with the time: at a deadline if they have cores to spin on, and
 * otherwise from a barrier. */
int64_t team_start_ns(void);

/* Ranks 0 and 1 each write a cache line and wait for the other's: the least that a barrier can do.
 * Needs `has_cores`. */
void team_exchange(void);

/* The time that a write takes between ranks 0 and 1: half the median round trip. Needs
 * `has_cores`. */
int64_t team_hop_ns(void);

/* Sorts the times, and gives their median. This one is local. */
double median_ns(int64_t *times_ns, int count);
