/* The command line. */
#pragma once

#include "call.h"

enum { MAX_SAMPLES = 2000 };

typedef struct {
  bool wanted[COLLECTIVES];
  size_t min_bytes, max_bytes;
  /* A cell is timed for about this long, but until each contestant has `min_samples`. */
  int64_t cell_ns;
  int min_samples;
} Options;

/* Ends the job on --help and on bad input. */
Options options_parse(int count, char **words);

/* Collective: rank 0 prints the message, and the job ends with this status. */
_Noreturn void stop(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
