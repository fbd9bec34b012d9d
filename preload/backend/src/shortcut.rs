//! Takes a call straight to the library, where all that are like it go there.
//!
//! A shortcut only spares a rank the search for its rule, so ranks need not agree on taking it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use collsel::algorithms::{Collective, Form};
use collsel::mpi::ffi::MPI_Comm;

use crate::communicators::key;

const FORMS: usize = Form::Persistent as usize + 1;
/// The low bits of an entry: 0 for all sizes, or else how many bits the first size takes that is left out.
const REACH_BITS: u32 = 7;

/// For each function, the last communicator of that kind, and the sizes. They share a word, since
/// other threads may put in theirs. No valid communicator has the key 0.
static OPEN: [[AtomicUsize; Collective::ALL.len()]; FORMS] =
    [const { [const { AtomicUsize::new(0) }; Collective::ALL.len()] }; FORMS];

/// Which of a function's calls on a communicator may take the shortcut.
pub enum Reach {
    All,
    /// Those of fewer bytes.
    Below(usize),
    None,
}

#[inline(always)]
pub fn reach(form: Form, collective: Collective, comm: MPI_Comm) -> Reach {
    read(&OPEN[form as usize][collective as usize], comm)
}

#[inline(always)]
fn read(entry: &AtomicUsize, comm: MPI_Comm) -> Reach {
    match entry.load(Relaxed) ^ key(comm) << REACH_BITS {
        bits if bits >> REACH_BITS != 0 => Reach::None,
        0 => Reach::All,
        bits => Reach::Below(1 << (bits - 1)),
    }
}

/// Opens it for every size, or for those under the last power of two up to `first_own_bytes`.
pub fn open(form: Form, collective: Collective, comm: MPI_Comm, first_own_bytes: Option<usize>) {
    let bits = first_own_bytes.map_or(Some(0), |bytes| Some(bytes.checked_ilog2()? as usize + 1));
    if let Some(bits) = bits {
        OPEN[form as usize][collective as usize].store(key(comm) << REACH_BITS | bits, Relaxed);
    }
}

/// Closes those of `comm`, whose handle may be given to another.
pub fn close(comm: MPI_Comm) {
    let is_own = |it: &&AtomicUsize| !matches!(read(it, comm), Reach::None);
    OPEN.as_flattened().iter().filter(is_own).for_each(|it| it.store(0, Relaxed));
}
