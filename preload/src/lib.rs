//! Takes over the blocking collectives of an unmodified MPI program.
//!
//! The library defines the 17 collectives, and the calls that start MPI and free a communicator, in
//! C and in Fortran, over the runtime and MPI's own `PMPI_` names. Until a program starts MPI, it
//! does nothing.

mod attribute;
mod collectives;
mod communicators;
mod fortran;
mod freeing;
mod gpu;
mod handles;
mod job;
mod lifecycle;
mod summary;
mod unused;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic cannot unwind into the program and so ends it, which makes poison meaningless.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
