//! Notices communicators that do not derive from the world's.
//!
//! Those of a session have their own thread level, and may outlive `MPI_Finalize`. MPI cannot be
//! asked what a communicator derives from, so once a rank has such a one, it leaves all that are
//! new to the library.

use std::ffi::{c_char, c_int};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use collsel::mpi::ffi::{MPI_Comm, MPI_Errhandler, MPI_Group, MPI_Info};

static IN_USE: AtomicBool = AtomicBool::new(false);

/// Whether this process may have a communicator of a session.
pub fn are_in_use() -> bool {
    IN_USE.load(SeqCst)
}

macro_rules! constructors {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("collsel_", stringify!($name)))]
            unsafe extern "C" fn construct($($argument: $type),*) -> c_int {
                IN_USE.store(true, SeqCst);
                let library = crate::own!(stringify!($name), fn($($type),*));
                // SAFETY: the arguments are the program's, for this same function of MPI.
                unsafe { library($($argument),*) }
            }
        };
    )*};
}

constructors! {
    MPI_Comm_create_from_group(
        group: MPI_Group, tag: *const c_char, info: MPI_Info, handler: MPI_Errhandler, new: *mut MPI_Comm
    );
    MPI_Intercomm_create_from_groups(
        local: MPI_Group, local_leader: c_int, remote: MPI_Group, remote_leader: c_int,
        tag: *const c_char, info: MPI_Info, handler: MPI_Errhandler, new: *mut MPI_Comm
    );
}
