//! What a call's signature stands for, so that the next one like it need not be described.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Acquire};

use crate::datatype::TypeMap;
use crate::executor::Operands;
use crate::op::Reduction;
use crate::pmpi::LibraryReduction;

/// Grows whenever a datatype that a signature may name is freed, since MPI may give its handle to
/// another.
pub static TYPE_GENERATION: AtomicU64 = AtomicU64::new(0);

/// All of a call's operands but its addresses.
#[derive(Clone)]
pub struct Implied {
    pub reduction: Reduction,
    /// The bytes of the input and of the output.
    pub lengths: [usize; 2],
    pub derived: Option<Arc<Derived>>,
}

/// The input and the output of a call that has other than plain numbers and collsel's own kernels.
pub struct Derived {
    /// [`TYPE_GENERATION`], from before the types were looked at.
    pub generation: u64,
    /// From the caller's address to the one that the plan starts from.
    pub shifts: [isize; 2],
    /// What each buffer covers, from the caller's address.
    pub reaches: [Range<isize>; 2],
    /// Those of typed buffers.
    pub maps: [TypeMap; 2],
    /// What the call's reduction points at, if the library applies it.
    pub reduction: Option<Arc<LibraryReduction>>,
}

impl Derived {
    /// The operands for a caller's `buffers`, unless the call has to be described again.
    ///
    /// # Safety
    /// The call has the signature that this was kept for, and its handles are live.
    #[inline]
    pub unsafe fn operands(&self, buffers: [*mut u8; 2], reduction: Reduction) -> Option<Operands> {
        let moved = |by: [isize; 2]| [0, 1].map(|side| buffers[side].wrapping_offset(by[side]));
        let [input, output] = &self.reaches;
        (self.generation == TYPE_GENERATION.load(Acquire)
            // SAFETY: the same contract.
            && self.reduction.as_ref().is_none_or(|it| unsafe { it.is_current() })
            && are_usable(moved([input.start, output.start]), [input.len(), output.len()]))
        .then(|| moved(self.shifts))
        .map(|[input, output]| Operands { input, output, reduction, maps: &self.maps })
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.maps.iter().map(TypeMap::held_bytes).sum::<usize>()
    }
}

/// Whether two stretches of memory are there, and apart.
#[inline(always)]
pub fn are_usable([input, output]: [*mut u8; 2], bytes: [usize; 2]) -> bool {
    !(overlap([input, output], bytes)
        || is_missing(input, bytes[0])
        || is_missing(output, bytes[1]))
}

/// Whether two stretches of memory share a byte.
#[inline(always)]
pub fn overlap([a, b]: [*mut u8; 2], [a_bytes, b_bytes]: [usize; 2]) -> bool {
    a.addr().wrapping_sub(b.addr()) < b_bytes || b.addr().wrapping_sub(a.addr()) < a_bytes
}

/// Whether a plain buffer has data but no address.
#[inline(always)]
pub fn is_missing(start: *mut u8, bytes: usize) -> bool {
    start.is_null() && bytes > 0
}
