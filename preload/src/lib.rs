//! Takes over the blocking collectives of an unmodified MPI program.
//!
//! The library defines `MPI_Init` and the 17 collectives, in C and in Fortran, over the runtime and
//! the library's own `PMPI_` names. Until a program starts MPI, it does nothing.

mod collectives;
mod communicators;
mod fortran;
mod gpu;
mod handles;
mod job;
mod lifecycle;
mod summary;
mod unused;
