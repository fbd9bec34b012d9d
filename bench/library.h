/* The MPI library's own functions. The preload library takes over the PMPI_ names too. */
#pragma once

#include <dlfcn.h>
#include <err.h>
#include <mpi.h>

/* The library's own `PMPI_name`. Needs _GNU_SOURCE. */
#define LIBRARY(name) ((__typeof__(MPI_##name) *)library_function("PMPI_" #name))

static inline void *library_function(const char *name) {
  Dl_info object;
  void *member = dlsym(RTLD_DEFAULT, "PMPI_Get_library_version");
  void *handle = dladdr(member, &object) ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void *function = handle ? dlsym(handle, name) : NULL;
  if (!function) errx(1, "no shared MPI library has %s", name);
  return function;
}
