//! Calls in MPI's own terms, on MPI's own communicators. It is public only for collsel's preload
//! library and command, and may change in any release.
//!
//! Ranks may describe the same data with different datatypes, so the choice of algorithm looks at
//! packed bytes alone.

#![doc(hidden)]

mod admission;
mod buffer;
mod contents;
mod detached;
mod flatten;
mod flight;
mod kept;
mod operation;
mod reducer;
mod run;
mod signature;

use std::ffi::{c_int, c_void};

use collsel_algorithms::Collective;
use mpi::ffi::{MPI_Comm, MPI_Datatype, MPI_Op};

pub use flight::{PersistentCall, is_in_flight, prepare_to_finalize};

pub use crate::native::NativeCall;
use crate::op::Scalar;
pub use crate::pmpi::hook::is_offered as has_progress_hook;
pub use crate::pmpi::{
    COLLSEL_THREAD_MULTIPLE, IN_PLACE, bind, bytes_and, handles, library, never_copy, on_any_rank,
    operation_name, postpones_free, ranks_within, typed_like,
};
use crate::pmpi::{checked, has_the_ranks_of, returned};
pub use crate::team::Members;
pub use crate::transport::shm::{Allocation, Heap};

/// Whether this was built for Open MPI's ABI, and not for MPICH's.
pub const IS_OPEN_MPI: bool = cfg!(open_mpi);

/// The arguments of one of MPI's collectives.
#[derive(Clone, Copy, Debug)]
pub struct AbiCall {
    /// The collective.
    pub collective: Collective,
    /// The send buffer, unless it is in place.
    pub input: Option<Data>,
    /// The receive buffer, unless it is in place; for bcast, the only one.
    pub output: Option<Data>,
    /// The operation of a reduction.
    pub op: Option<MPI_Op>,
    /// The root, or 0.
    pub root: c_int,
}

/// A buffer.
#[derive(Clone, Copy, Debug)]
pub struct Data {
    /// Its start.
    pub address: *mut c_void,
    /// Its items.
    pub blocks: Blocks,
}

/// The items of a buffer. An array has an element for each rank.
#[derive(Clone, Copy, Debug)]
pub enum Blocks {
    /// One block of this count.
    One(Count, MPI_Datatype),
    /// A block of this count for each rank.
    Each(Count, MPI_Datatype),
    /// Blocks of these counts, back to back.
    Packed(Array, MPI_Datatype),
    /// This rank's block of those.
    OwnOf(Array, MPI_Datatype),
    /// Blocks of these counts, at these displacements in items.
    Placed(Array, Array, MPI_Datatype),
    /// Blocks of these counts and types, at these displacements in bytes.
    Mixed(Array, Array, *const MPI_Datatype),
}

/// `MPI_Count`, which is as wide as `MPI_Aint`.
pub type Count = i64;

/// Counts or displacements.
#[derive(Clone, Copy, Debug)]
pub enum Array {
    /// Those of an ordinary call.
    Ints(*const c_int),
    /// Those of a large-count call.
    Counts(*const Count),
}

impl From<*const c_int> for Array {
    fn from(start: *const c_int) -> Self {
        Self::Ints(start)
    }
}

impl From<*const Count> for Array {
    fn from(start: *const Count) -> Self {
        Self::Counts(start)
    }
}

impl Array {
    /// As [`element`].
    #[inline]
    unsafe fn get(self, rank: usize) -> Option<Count> {
        // SAFETY: the same contract.
        unsafe {
            match self {
                Self::Ints(array) => element(array, rank).map(Count::from),
                Self::Counts(array) => element(array, rank),
            }
        }
    }
}

/// Where a call's buffers may lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Where this process can read and write.
    Host,
    /// Perhaps on a GPU. The library then copies them to and from the host.
    Any,
}

/// Why a call went to the MPI library. Every rank of a correct call has the same reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The profile chose `native`.
    Chosen,
    /// It is nonblocking or persistent, and the library has no hook by which collsel could move it.
    NoProgress,
    /// It is persistent, and no context is left for it.
    NoContext,
    /// An argument is one that the library reports as an error.
    Invalid,
}

impl AbiCall {
    /// A call with no operation and no root.
    #[inline]
    pub fn new(collective: Collective, input: Option<Data>, output: Option<Data>) -> Self {
        Self { collective, input, output, op: None, root: 0 }
    }

    /// Whether every rank is sure to make the call. Libraries let ranks skip one that has no data,
    /// and where blocks vary, a rank that has none cannot tell that others have some.
    ///
    /// # Safety
    /// The call is one of `rank` on an intra-communicator, and its datatypes are live or null.
    pub unsafe fn is_attended(self, rank: usize) -> bool {
        let call = self.as_seen_by(rank);
        match call.input.or(call.output).map(|data| data.blocks) {
            _ if call.collective.varies() => false,
            Some(Blocks::One(count, handle) | Blocks::Each(count, handle)) => {
                // SAFETY: the same contract, and the call writes the size.
                let size = || unsafe { returned(|size| checked!(PMPI_Type_size_x(handle, size))) };
                let is_typed = count > 0 && handle != handles().datatype_null;
                is_typed && (Scalar::of(handle).is_some() || size() > 0)
            }
            _ => true,
        }
    }

    /// The size that the rules go by, if a count of a predefined type gives it on whatever rank.
    #[inline(always)]
    pub fn plain_bytes(&self) -> Option<usize> {
        let data = match self.collective {
            collective if collective.varies() => None,
            Collective::Gather | Collective::Reduce => self.input,
            _ => self.output,
        };
        let (Blocks::One(count, handle) | Blocks::Each(count, handle)) = data?.blocks else {
            return None;
        };
        usize::try_from(count).ok()?.checked_mul(Scalar::of(handle)?.bytes())
    }

    /// Without the buffer that MPI ignores on `rank`, whose description may be junk.
    #[inline(always)]
    fn as_seen_by(mut self, rank: usize) -> Self {
        match self.collective {
            // In place, this rank's buffer is only read.
            Collective::Exscan if rank == 0 => self.output = self.input.take().or(self.output),
            _ if rank == self.root as usize => {}
            Collective::Reduce | Collective::Gather | Collective::Gatherv => self.output = None,
            Collective::Scatter | Collective::Scatterv => self.input = None,
            _ => {}
        }
        self
    }

    /// The type that names a call of `rank` in a summary. That of no items may be anything.
    pub fn used_datatype(&self, rank: usize) -> Option<MPI_Datatype> {
        let call = self.as_seen_by(rank);
        let is_empty =
            matches!(call.input.or(call.output)?.blocks, Blocks::One(0, _) | Blocks::Each(0, _));
        self.datatype(rank).filter(|&it| it != handles().datatype_null && !is_empty)
    }

    /// The type of the first buffer that `rank` uses, unless each block has its own.
    #[inline(always)]
    fn datatype(&self, rank: usize) -> Option<MPI_Datatype> {
        use Blocks::*;
        let call = self.as_seen_by(rank);
        match call.input.or(call.output)?.blocks {
            One(_, it) | Each(_, it) | Packed(_, it) | OwnOf(_, it) | Placed(.., it) => Some(it),
            Mixed(..) => None,
        }
    }

    /// Whether the root is a rank, and `rank` gives `MPI_IN_PLACE` only where it may.
    #[inline(always)]
    fn is_well_formed(&self, rank: usize, size: usize) -> bool {
        use Collective::*;
        let needed = match (self.collective, rank == self.root as usize) {
            (Barrier, _) => return true,
            (Reduce | Gather | Gatherv, false) | (Scatter | Scatterv, true) => self.input,
            _ => self.output,
        };
        needed.is_some() && (self.root as usize) < size
    }
}

impl Data {
    /// The buffer at `address`, unless that is `MPI_IN_PLACE`.
    #[inline]
    pub fn at(address: *const c_void, blocks: Blocks) -> Option<Self> {
        (address != IN_PLACE).then_some(Self { address: address.cast_mut(), blocks })
    }
}

/// The element of `rank` in a caller's array, unless that is null.
///
/// # Safety
/// Any other `array` has an element for each rank.
unsafe fn element<T: Copy>(array: *const T, rank: usize) -> Option<T> {
    // SAFETY: the same contract.
    (!array.is_null()).then(|| unsafe { *array.add(rank) })
}

/// The ranks in the world of those in `comm`, unless it is an inter-communicator or has ranks
/// from elsewhere.
///
/// # Safety
/// `comm` is live.
pub unsafe fn members_of(comm: MPI_Comm) -> Option<Members> {
    let world = handles().comm_world;
    // SAFETY: the same contract.
    unsafe {
        match has_the_ranks_of(comm, world) {
            true => Some(Members::all(returned(|it| checked!(PMPI_Comm_size(comm, it))) as usize)),
            false => Some(Members::of(&ranks_within(comm, world)?)),
        }
    }
}

/// Runs `work` on another stack if the thread's own is short. Planning takes more of it than a call
/// to the library does, and programs size their threads for the library.
#[inline(always)]
pub fn with_stack<R>(work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn run<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    stacker::maybe_grow(64 << 10, 256 << 10, || run(work))
}
