//! Requests of the library's own that end when collsel says so. They work in every call that waits
//! or tests, so none of those is intercepted.
//!
//! Each is a receive of an empty message that this rank sends to itself. A generalized request could
//! not be persistent, and MPICH's `MPI_Waitall` fails on one that is not ended by another thread.

use std::ffi::c_int;
use std::ops::Range;
use std::ptr::null_mut;

use mpi::ffi::{MPI_Comm, MPI_Request};

use super::returned;
use super::symbols::COLLSEL_PROC_NULL;
use crate::op::Scalar;

/// The tags of [copies](super::copy_by_library). Persistent requests have their contexts, below
/// these, and other requests have those above.
pub const COPY_TAGS: Range<c_int> = 1 << 12..1 << 13;

/// What ends a request: a tag that no other active one has, on a communicator of one rank.
///
/// The safety of its methods is that the communicator is live.
#[derive(Clone, Copy)]
pub struct Ending {
    pub alone: MPI_Comm,
    pub tag: c_int,
}

impl Ending {
    /// An active request, or one that `has_ended` already.
    pub unsafe fn request(self, has_ended: bool) -> MPI_Request {
        let (byte, from) = (Scalar::U8.handle(), if has_ended { COLLSEL_PROC_NULL } else { 0 });
        // SAFETY: the message is empty, and the call writes the request.
        unsafe {
            returned(|new| {
                checked!(PMPI_Irecv(null_mut(), 0, byte, from, self.tag, self.alone, new))
            })
        }
    }

    /// A persistent request.
    pub unsafe fn persistent_request(self) -> MPI_Request {
        let byte = Scalar::U8.handle();
        // SAFETY: as above.
        unsafe {
            returned(|new| {
                checked!(PMPI_Recv_init(null_mut(), 0, byte, 0, self.tag, self.alone, new))
            })
        }
    }

    /// Ends the active request. It never waits, so a hook may call it.
    pub unsafe fn end(self) {
        let byte = Scalar::U8.handle();
        // SAFETY: as above.
        unsafe {
            let mut sent = returned(|new| {
                checked!(PMPI_Isend(null_mut(), 0, byte, 0, self.tag, self.alone, new))
            });
            checked!(PMPI_Request_free(&mut sent));
        }
    }
}
