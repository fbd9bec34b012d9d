//! Notices that there may be communicators which do not derive from the world's.
//!
//! Those of a session have their own thread level, and may outlive `MPI_Finalize`. MPI cannot be
//! asked what a communicator derives from, so once a rank has a group of a session, it leaves to
//! the library all whose parents it does not serve.
//!
//! Programs take a weak reference to `MPI_Session_init` or `MPI_Comm_create_from_group` to learn
//! whether the library has it, so the shim must not define those. This function needs a session.

use std::ffi::{c_char, c_int};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use collsel::mpi::ffi::{MPI_Comm, MPI_Group};

/// Every ABI gives its handles one form.
type Session = MPI_Comm;

static IN_USE: AtomicBool = AtomicBool::new(false);

/// Whether this process may have a communicator of a session.
pub fn are_in_use() -> bool {
    IN_USE.load(SeqCst)
}

#[unsafe(export_name = "collsel_MPI_Group_from_session_pset")]
unsafe extern "C" fn group(session: Session, name: *const c_char, new: *mut MPI_Group) -> c_int {
    IN_USE.store(true, SeqCst);
    let library =
        crate::own!("MPI_Group_from_session_pset", fn(Session, *const c_char, *mut MPI_Group));
    // SAFETY: the arguments are the program's, for this same function of MPI.
    unsafe { library(session, name, new) }
}
