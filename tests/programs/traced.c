/* Three sums, and then what argv[1] names: how programs end while they are traced. */
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check.h"

/* Stays outside MPI until trace.csv has a row that holds `text`. */
static void await_row(const char *text) {
  for (char trace[4096] = ""; !strstr(trace, text); usleep(10000)) {
    FILE *file = fopen("trace.csv", "r");
    if (file) trace[fread(trace, 1, sizeof trace - 1, file)] = 0, fclose(file);
  }
}

/* Copies the status of each thread, with its name and the signals that it blocks. It starts no
 * process for that, since a thread blocks all signals while it does so. */
static void list_threads(void) {
  glob_t found;
  FILE *copy = fopen("threads", "w");
  CHECK(glob("/proc/self/task/*/status", 0, NULL, &found) == 0);
  FOR(i, (int)found.gl_pathc) {
    FILE *status = fopen(found.gl_pathv[i], "r");
    for (int letter; status && (letter = getc(status)) != EOF;) putc(letter, copy);
  }
  fclose(copy);
}

int main(int argc, char **argv) {
  const char *then = argv[1];
  MPI_Init(&argc, &argv);
  int is_first = rank_of(MPI_COMM_WORLD) == 0;
  if (is_first) {
    FILE *file = fopen("pid", "w");
    fprintf(file, "%d", getpid()), fclose(file);
  }
  if (!strcmp(then, "crash")) _exit(9);
  if (!strcmp(then, "chdir")) CHECK(chdir("inner") == 0);
  if (!strcmp(then, "limit")) CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){16, 16}) == 0);
  MPI_Comm other;
  MPI_Comm_get_parent(&other);
  if (!strcmp(then, "spawn")) {
    char *arguments[] = {"run", "--", argv[0], "end", NULL};
    MPI_Comm_spawn(argv[2], arguments, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
  }
  if (other != MPI_COMM_NULL) MPI_Comm_disconnect(&other);
  FOR(i, 3) counts_its_ranks(MPI_COMM_WORLD, size_of(MPI_COMM_WORLD));
  if (!strcmp(then, "kill")) {
    if (is_first) await_row("allreduce");
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_first) await_row("barrier"), kill(getpid(), atoi(argv[2]));
    for (;;) pause();
  }
  if (!strcmp(then, "threads") && is_first) await_row("allreduce"), list_threads();
  finish();
}
