//! Tells a communicator that the program has freed from the next one with the same handle.
//!
//! An attribute's delete callback may make a collective call on the freed one, and what collsel set
//! up for that call would outlive the handle. MPICH runs those callbacks only when the last request
//! on the communicator goes, so a flag for the duration of `MPI_Comm_free` would miss them. Nor can
//! the mark be an attribute, since callbacks come in any order. It is put in the communicator's
//! name, which lasts to its end and which no other inherits.

use std::ffi::{CStr, c_int};

use collsel::mpi::ffi::{self, MPI_Comm};
use collsel::mpi_call;

const MARK: &[u8] = b" [collsel: freed]";
/// With the final zero.
const NAME_BYTES: usize = ffi::MPI_MAX_OBJECT_NAME as usize;

/// Whether the program has freed `comm`.
///
/// # Safety
/// MPI has not yet destroyed `comm`.
pub unsafe fn is_freed(comm: MPI_Comm) -> bool {
    // SAFETY: the same contract.
    unsafe { name(comm) }.ends_with(MARK)
}

/// Marks the communicator at `place`, and has the `library` free it.
///
/// # Safety
/// It is one that the program may free.
pub unsafe fn free(place: *mut MPI_Comm, library: impl FnOnce() -> c_int) -> c_int {
    // SAFETY: the same contract. One that the library does not free is still live.
    unsafe {
        let comm = *place;
        let own = name(comm);
        rename(comm, &[&own[..own.len().min(NAME_BYTES - 1 - MARK.len())], MARK].concat());
        let code = library();
        if code != 0 && *place == comm {
            rename(comm, &own);
        }
        code
    }
}

unsafe fn name(comm: MPI_Comm) -> Vec<u8> {
    let mut text = [0_u8; NAME_BYTES + 1];
    // SAFETY: the caller vouches for `comm`, and the buffer has the length that MPI asks for.
    unsafe { mpi_call!(PMPI_Comm_get_name(comm, text.as_mut_ptr().cast(), &mut 0)) };
    CStr::from_bytes_until_nul(&text).unwrap_or_default().to_bytes().into()
}

unsafe fn rename(comm: MPI_Comm, name: &[u8]) {
    let text = [name, b"\0"].concat();
    // SAFETY: the caller vouches for `comm`, and the text ends with a zero.
    unsafe { mpi_call!(PMPI_Comm_set_name(comm, text.as_ptr().cast())) };
}
