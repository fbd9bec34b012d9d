//! Calls on a communicator of the program's own, which collsel is about to serve.

use std::ffi::c_int;

use collsel_algorithms::Rank;
use mpi::ffi::{MPI_Comm, MPI_Datatype, MPI_Op};

use super::{IN_PLACE, int, returned};
use crate::op::{Builtin, Scalar};

/// Whether `comm` has the ranks of `other`, in their order. For a duplicate that is quick to tell.
///
/// # Safety
/// Both communicators are live.
pub unsafe fn has_the_ranks_of(comm: MPI_Comm, other: MPI_Comm) -> bool {
    unsafe extern "C" {
        safe static COLLSEL_CONGRUENT: c_int;
    }
    // SAFETY: the same contract, and the call writes its result.
    unsafe {
        returned(|result| checked!(PMPI_Comm_compare(comm, other, result))) == COLLSEL_CONGRUENT
    }
}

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

/// Collective: the bitwise and of every rank's `bits`.
///
/// It blocks, like the call that the program is making. A nonblocking one could meet those that
/// the library starts by itself for a pending `MPI_Comm_idup`.
///
/// # Safety
/// `comm` is live.
pub unsafe fn bitwise_and(comm: MPI_Comm, bits: &mut [u8]) {
    let (data, count) = (bits.as_mut_ptr().cast(), int(bits.len()));
    let (kind, op) = bytes_and();
    // SAFETY: the same contract, and the buffer has this count.
    unsafe { checked!(PMPI_Allreduce(IN_PLACE, data, count, kind, op, comm)) };
}

/// Collective: whether each flag is set on some rank.
///
/// # Safety
/// `comm` is live.
pub unsafe fn on_any_rank<const N: usize>(comm: MPI_Comm, flags: [bool; N]) -> [bool; N] {
    let mut unset = flags.map(|flag| u8::from(!flag));
    // SAFETY: the same contract.
    unsafe { bitwise_and(comm, &mut unset) };
    unset.map(|unset| unset == 0)
}

/// The type and the operation of a bitwise and of bytes.
pub fn bytes_and() -> (MPI_Datatype, MPI_Op) {
    (Scalar::U8.handle(), Builtin::BitAnd.handle())
}
