//! Which datatypes and operations the MPI library would take in a collective.
//!
//! A rank decides alone to pass a call on as invalid. That is safe only if the library does refuse
//! it, and so sends nothing. What the library lets pass, collsel has to serve.

use std::sync::Mutex;

use collsel_algorithms::Collective;
use collsel_system::locked;
use mpi::ffi::{MPI_Comm, MPI_Datatype, MPI_Op};

use super::flatten::Datatype;
use crate::mpi_call;
use crate::op::Scalar;
use crate::pmpi::{IN_PLACE, checked, handles, returned};

/// Asks the library about datatypes, on a communicator of one rank whose errors are returned.
#[derive(Clone, Copy)]
pub struct Admission(MPI_Comm);

/// A collective, and whether the argument is its output.
pub type Side = (Collective, bool);

/// What a library overlooks in one argument of a collective.
struct Leniency {
    type_of_no_items: bool,
    missing_commit: bool,
}

impl Leniency {
    /// As Open MPI 4 and 5, MPICH 4 and 5, and Intel MPI behave.
    fn of((collective, is_output): Side) -> Self {
        use Collective::*;
        let is_unchecked = collective == Scatterv && !is_output;
        let is_exchange = matches!(collective, Alltoall | Alltoallv | Alltoallw);
        match cfg!(open_mpi) {
            true => Self {
                type_of_no_items: is_unchecked,
                missing_commit: is_unchecked || (is_output && !is_exchange && collective != Bcast),
            },
            false => Self {
                type_of_no_items: matches!(collective, Bcast | Alltoallw),
                missing_commit: false,
            },
        }
    }
}

impl Admission {
    pub(super) fn new(comm: MPI_Comm) -> Self {
        Self(comm)
    }

    /// The type of a block of `count` items, unless the library refuses it.
    ///
    /// # Safety
    /// The library could take or refuse `handle`, which stays as it is while the result is used.
    #[inline]
    pub unsafe fn admit(self, handle: MPI_Datatype, count: usize, side: Side) -> Option<Datatype> {
        // SAFETY: the same contract.
        Datatype::predefined(handle).or_else(|| unsafe { self.examine(handle, count, side) })
    }

    #[inline(never)]
    unsafe fn examine(
        self,
        mut handle: MPI_Datatype,
        count: usize,
        side: Side,
    ) -> Option<Datatype> {
        let leniency = Leniency::of(side);
        if count == 0 && leniency.type_of_no_items {
            // Whatever it is, it has no say.
            return Some(Datatype { lasts: true, ..Datatype::default() });
        }
        if handle == handles().datatype_null {
            return (count == 0 && !self.checks_arguments()).then(Datatype::default);
        }
        // SAFETY: the handle is live if the library packs by it, or lets it pass.
        unsafe {
            if let Some(kept) = Datatype::kept(handle) {
                return Some(kept);
            }
            if !self.can_pack(handle) {
                leniency.missing_commit.then(|| checked!(PMPI_Type_commit(&mut handle)))?;
            }
            Some(Datatype::new(handle))
        }
    }

    /// Whether the library takes `op` for `datatype`.
    ///
    /// # Safety
    /// It could take or refuse both.
    pub unsafe fn reduces(self, op: MPI_Op, datatype: MPI_Datatype) -> bool {
        /// Collectives on one communicator must not overlap.
        static TURN: Mutex<()> = Mutex::new(());
        let (_turn, mut nothing) = (locked(&TURN), 0_u8);
        let data = (&raw mut nothing).cast();
        // SAFETY: the same contract, and no item is reduced.
        unsafe { mpi_call!(PMPI_Allreduce(IN_PLACE, data, 0, datatype, op, self.0)) == 0 }
    }

    /// MPI has no call that says whether a type is committed, but packing refuses one that is not.
    unsafe fn can_pack(self, handle: MPI_Datatype) -> bool {
        let mut nothing = [0_u8; 2];
        let (from, to) = ((&raw const nothing[0]).cast(), (&raw mut nothing[1]).cast());
        // SAFETY: the caller vouches for the handle, and no item is packed.
        unsafe { mpi_call!(PMPI_Pack(from, 0, handle, to, 0, &mut 0, self.0)) == 0 }
    }

    /// A library can be built or told to check nothing.
    #[cold]
    fn checks_arguments(self) -> bool {
        // SAFETY: the new type is live until it is freed.
        unsafe {
            let mut pair =
                returned(|new| checked!(PMPI_Type_contiguous(2, Scalar::U8.handle(), new)));
            let is_refused = !self.can_pack(pair);
            checked!(PMPI_Type_free(&mut pair));
            is_refused
        }
    }
}
