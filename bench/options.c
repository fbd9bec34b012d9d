#include "options.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "team.h"

enum { BAD_INPUT = 2, MAX_BYTES = 1 << 30, MAX_CELL_MS = 60000 };

static const char USAGE[] =
    "Usage: collectives [-c LIST] [-m MIN:MAX] [-t MS] [-n SAMPLES]\n"
    "  -c  some of barrier,bcast,reduce,allreduce,allgather,alltoall,reduce_scatter_block,\n"
    "      gather,scatter [default: all]\n"
    "  -m  the sizes of a block, in steps of 4x, or one size [default: 8:8M]\n"
    "  -t  the time for a cell, in milliseconds [default: 40]\n"
    "  -n  the least number of samples for each contestant in a cell [default: 8]\n"
    "Example:\n"
    "  mpirun -n 2 --bind-to core collsel run -- ./collectives -c bcast,allreduce -m 8:2M";

void stop(int status, const char *format, ...) {
  if (team.rank == 0) {
    FILE *stream = status == 0 ? stdout : stderr;
    va_list values;
    va_start(values, format);
    if (status != 0) fputs("collectives: ", stream);
    vfprintf(stream, format, values);
    fputc('\n', stream);
    va_end(values);
  }
  MPI_Finalize();
  exit(status);
}

static int parse_number(const char *option, const char *text, int most) {
  char *end;
  long number = strtol(text, &end, 10);
  if (*end || number < 1 || number > most) {
    stop(BAD_INPUT, "%s is \"%s\"; expected 1 to %d", option, text, most);
  }
  return number;
}

/* Rounds up to whole elements. */
static size_t parse_bytes(const char *text) {
  static const struct {
    const char *name;
    int shift;
  } UNITS[] = {{"", 0}, {"B", 0}, {"K", 10}, {"KiB", 10}, {"M", 20}, {"MiB", 20}, {"G", 30}, {"GiB", 30}};
  char *unit;
  long number = strtol(text, &unit, 10);
  for (size_t index = 0; index < sizeof UNITS / sizeof *UNITS; index++) {
    int shift = UNITS[index].shift;
    if (strcasecmp(unit, UNITS[index].name) == 0 && number >= 1 && number <= MAX_BYTES >> shift) {
      return ((number << shift) + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    }
  }
  stop(BAD_INPUT, "-m has the size \"%s\"; expected 1 to 1G, such as 512 or 32K", text);
}

static void parse_sizes(Options *options, char *text) {
  char *min = strsep(&text, ":"), *max = text ? text : min;
  options->min_bytes = parse_bytes(min);
  options->max_bytes = parse_bytes(max);
  if (options->min_bytes > options->max_bytes) {
    stop(BAD_INPUT, "-m takes the smaller size first: %s:%s", max, min);
  }
}

static void parse_collectives(Options *options, char *list) {
  memset(options->wanted, false, sizeof options->wanted);
  for (char *name; (name = strsep(&list, ","));) {
    Collective collective = 0;
    while (collective < COLLECTIVES && strcmp(name, collective_name(collective)) != 0) collective++;
    if (collective == COLLECTIVES) stop(BAD_INPUT, "-c has \"%s\"; --help lists the names", name);
    options->wanted[collective] = true;
  }
}

Options options_parse(int count, char **words) {
  Options options = {.min_bytes = 8, .max_bytes = 8 << 20, .cell_ns = 40000000, .min_samples = 8};
  memset(options.wanted, true, sizeof options.wanted);
  for (int index = 1; index < count; index += 2) {
    char *option = words[index], *value = words[index + 1];
    if (strcmp(option, "-h") == 0 || strcmp(option, "--help") == 0) {
      stop(0, "%s", USAGE);
    } else if (value && strcmp(option, "-c") == 0) {
      parse_collectives(&options, value);
    } else if (value && strcmp(option, "-m") == 0) {
      parse_sizes(&options, value);
    } else if (value && strcmp(option, "-t") == 0) {
      options.cell_ns = parse_number(option, value, MAX_CELL_MS) * INT64_C(1000000);
    } else if (value && strcmp(option, "-n") == 0) {
      options.min_samples = parse_number(option, value, MAX_SAMPLES);
    } else {
      stop(BAD_INPUT, "\"%s\" is no option, or lacks its value\n%s", option, USAGE);
    }
  }
  return options;
}
