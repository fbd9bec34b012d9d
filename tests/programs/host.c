/* host PLUGIN...: opens each as Python opens a module, calls each in turn, twice, and prints the
 * counts and what else a program could notice of its process. It links no MPI. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int print_object(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  const char *names[] = {"libmpi.", "libmpich.", "libhwloc", "libgcc_s"};
  for (int i = 0; i < 4; i++) {
    if (strstr(object->dlpi_name, names[i])) printf("loaded %s\n", object->dlpi_name);
  }
  return 0;
}

static void print_process(void) {
  char line[256];
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) {
    if (!strncmp(line, "SigIgn", 6) || !strncmp(line, "SigCgt", 6) || !strncmp(line, "SigBlk", 6)) fputs(line, stdout);
  }
  dl_iterate_phdr(print_object, NULL);
  printf("MPI is %s\n", dlsym(RTLD_DEFAULT, "MPI_Comm_size") ? "global" : "not global");
}

int main(int argc, char **argv) {
  void *plugins[argc];
  print_process();
  for (int i = 1; i < argc; i++) {
    if (!(plugins[i] = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL))) return puts(dlerror()), 1;
  }
  if (chdir("/")) return 1;
  for (int i = 0; i < 2 * (argc - 1); i++) {
    void *plugin = plugins[1 + i % (argc - 1)];
    int (*count_ranks)(void) = dlsym(plugin, "count_ranks"), (*wait_for_all)(void) = dlsym(plugin, "wait_for_all");
    printf("ranks %d\n", count_ranks());
    if (wait_for_all && wait_for_all()) return 1;
  }
  print_process();
}
