//! Takes a call straight to the library, where all that are like it go there.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use collsel::algorithms::{Collective, Form};
use collsel::mpi::ffi::MPI_Comm;

use crate::communicators::key;

const FORMS: usize = Form::Persistent as usize + 1;

/// For each function, the last communicator of that kind. No valid one has the key 0.
static OPEN: [[AtomicUsize; Collective::ALL.len()]; FORMS] =
    [const { [const { AtomicUsize::new(0) }; Collective::ALL.len()] }; FORMS];

#[inline(always)]
pub fn is_open(form: Form, collective: Collective, comm: MPI_Comm) -> bool {
    OPEN[form as usize][collective as usize].load(Relaxed) == key(comm)
}

pub fn open(form: Form, collective: Collective, comm: MPI_Comm) {
    OPEN[form as usize][collective as usize].store(key(comm), Relaxed);
}

/// Closes those of `comm`, whose handle may be given to another.
pub fn close(comm: MPI_Comm) {
    let own = OPEN.as_flattened().iter().filter(|it| it.load(Relaxed) == key(comm));
    own.for_each(|it| it.store(0, Relaxed));
}
