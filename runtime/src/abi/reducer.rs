//! What applies a call's operation: a kernel of collsel's, or the library.

use std::sync::Arc;

use collsel_algorithms::Collective;
use mpi::ffi::{MPI_Datatype, MPI_Op};

use super::admission::Admission;
use super::{AbiCall, Blocks};
use crate::op::{Builtin, Reduction, Scalar};
use crate::pmpi::{LibraryReduction, WHOLE_BYTES, located};

/// A call's reduction, on packed items.
pub struct Reducer {
    pub reduction: Reduction,
    /// What it cannot split.
    pub element_bytes: usize,
    /// What `reduction` points at, if the library applies it.
    pub library: Option<Arc<LibraryReduction>>,
}

impl AbiCall {
    /// The reducer of a call whose buffers the library would take, unless it refuses the operation.
    /// It depends only on what MPI requires to be the same on all ranks.
    ///
    /// # Safety
    /// The library could take or refuse the operation.
    #[inline(always)]
    pub(super) unsafe fn reducer(&self, rank: usize, admission: Admission) -> Option<Reducer> {
        let own = |reduction, element_bytes| Reducer { reduction, element_bytes, library: None };
        let Some(op) = self.op else { return Some(own(Reduction::NONE, 1)) };
        let datatype = self.datatype(rank)?;
        let builtin = Builtin::of(op).and_then(|builtin| {
            let scalar = Scalar::reduced_by(datatype, builtin)?;
            Some(own(Reduction::builtin(scalar, builtin)?, scalar.bytes()))
        });
        // SAFETY: the same contract.
        builtin.or_else(|| unsafe { { *self }.other_reducer(op, datatype, admission) })
    }

    #[inline(never)]
    unsafe fn other_reducer(
        &self,
        op: MPI_Op,
        datatype: MPI_Datatype,
        admission: Admission,
    ) -> Option<Reducer> {
        // SAFETY: the caller vouches for both handles, and the library takes them if this goes on.
        unsafe {
            admission.reduces(op, datatype).then_some(())?;
            let item = admission.admit(datatype, 1, (Collective::Bcast, true))?;
            let item_bytes = item.map.bytes();
            if let Some(reduction) = located(op, datatype, item_bytes) {
                return Some(Reducer { reduction, element_bytes: item_bytes, library: None });
            }
            let library = Arc::new(LibraryReduction::new(op, datatype, item.map, item.extent));
            let block_bytes = match self.input.or(self.output)?.blocks {
                Blocks::One(count, _) | Blocks::Each(count, _) => item_bytes * count as usize,
                _ => item_bytes,
            };
            let stays_whole = library.is_users() && block_bytes <= WHOLE_BYTES;
            let element_bytes = if stays_whole { block_bytes } else { item_bytes }.max(1);
            Some(Reducer { reduction: library.reduction(), element_bytes, library: Some(library) })
        }
    }
}
