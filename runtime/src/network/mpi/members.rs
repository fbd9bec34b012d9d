//! Calls on a communicator of the program's own, which collsel is about to serve.

use std::ffi::c_int;

use collsel_algorithms::Rank;
use mpi::ffi::{self, MPI_Comm, MPI_Request};

use super::{IN_PLACE, int, returned};
use crate::op::{Builtin, Scalar};

/// The rank in `outer` of each rank of `comm`, unless `comm` is an inter-communicator or has ranks
/// from elsewhere.
///
/// # Safety
/// Both communicators are live.
pub unsafe fn ranks_within(comm: MPI_Comm, outer: MPI_Comm) -> Option<Vec<Rank>> {
    // SAFETY: the handles are live, and the two arrays have an element for each rank.
    unsafe {
        if returned(|flag| checked!(PMPI_Comm_test_inter(comm, flag))) != 0 {
            return None;
        }
        let size = returned(|size| checked!(PMPI_Comm_size(comm, size)));
        let (own, mut found): (Vec<c_int>, _) = ((0..size).collect(), vec![0; size as usize]);
        let mut groups =
            [comm, outer].map(|comm| returned(|group| checked!(PMPI_Comm_group(comm, group))));
        checked!(PMPI_Group_translate_ranks(
            groups[0],
            size,
            own.as_ptr(),
            groups[1],
            found.as_mut_ptr()
        ));
        groups.iter_mut().for_each(|group| checked!(PMPI_Group_free(group)));
        found.into_iter().map(|rank| Rank::try_from(rank).ok()).collect()
    }
}

/// A nonblocking allreduce with bitwise and, in place.
pub struct BitwiseAnd(MPI_Request);

impl BitwiseAnd {
    /// # Safety
    /// `comm` is live, and `bits` are left alone until [`Self::test`] is true.
    pub unsafe fn start(comm: MPI_Comm, bits: &mut [u8]) -> Self {
        let (data, count) = (bits.as_mut_ptr().cast(), int(bits.len()));
        let (kind, op) = (Scalar::U8.handle(), Builtin::BitAnd.handle());
        // SAFETY: the same contract.
        Self(unsafe {
            returned(|new| checked!(PMPI_Iallreduce(IN_PLACE, data, count, kind, op, comm, new)))
        })
    }

    pub fn test(&mut self) -> bool {
        // SAFETY: the request is live or null, and the static is a constant.
        unsafe {
            returned(|done| checked!(PMPI_Test(&mut self.0, done, ffi::RSMPI_STATUS_IGNORE))) != 0
        }
    }
}
