/* A GPU's runtime, whose memory faults when the host touches it.
 *
 * A library that knows GPUs can reach that memory, so a fault from within the MPI library opens it
 * until the next `mock_close`. One from within collsel ends the process. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BYTES = 4 << 20 };
static char *memory;

static void fault(int signal, siginfo_t *info, void *context) {
  void *frames[8];
  Dl_info object;
  int depth = (size_t)((char *)info->si_addr - memory) < BYTES ? backtrace(frames, 8) : 0;
  (void)signal, (void)context;
  for (int i = 1; i < depth && dladdr(frames[i], &object) && !strstr(object.dli_fname, "libcollsel"); i++) {
    if (!strstr(object.dli_fname, "/libc.so")) return (void)mprotect(memory, BYTES, PROT_READ | PROT_WRITE);
  }
  fputs("FAILED: the host touched the GPU's memory\n", stderr), _exit(4);
}

void *mock_allocate(void) {
  backtrace(&(void *){0}, 1);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = fault, .sa_flags = SA_SIGINFO}, NULL);
  return memory = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void mock_close(void) { mprotect(memory, BYTES, PROT_NONE); }

void mock_copy(void *into, const void *from, size_t bytes) {
  mprotect(memory, BYTES, PROT_READ | PROT_WRITE), memcpy(into, from, bytes), mock_close();
}
