//! Reductions that only the library can apply: users' operations, and types such as Fortran's
//! `LOGICAL`, whose meaning is the compiler's.

use std::mem::MaybeUninit;

use collsel_algorithms::Operation;
use mpi::ffi::{MPI_Datatype, MPI_Op};
use smallvec::SmallVec;

use super::{Hold, int, operation_name, returned};
use crate::datatype::TypeMap;
use crate::op::Reduction;

/// A user's function gets a vector of up to this many bytes in one piece. MPI lets a library cut any
/// vector, but none cuts a short one, and programs such as PETSc rely on that.
pub const WHOLE_BYTES: usize = 32 << 10;

/// `MPI_Reduce_local`, as a kernel on packed items.
pub struct LibraryReduction {
    op: MPI_Op,
    datatype: MPI_Datatype,
    item: TypeMap,
    extent: isize,
    /// For a user's operation: whether it commutes.
    commutes: Option<bool>,
}

// SAFETY: the handles are only passed to MPI, from threads that its level allows.
unsafe impl Send for LibraryReduction {}
// SAFETY: as above.
unsafe impl Sync for LibraryReduction {}

/// Memory for items as their type lays them out, aligned as `malloc` does.
type Room = SmallVec<[MaybeUninit<u128>; 64]>;

impl LibraryReduction {
    /// # Safety
    /// The library takes `op` for `datatype`, whose `item`s lie `extent` apart.
    pub unsafe fn new(op: MPI_Op, datatype: MPI_Datatype, item: TypeMap, extent: isize) -> Self {
        // SAFETY: the same contract.
        let commutes = operation_name(op).is_none().then(|| unsafe { commutes(op) });
        Self { op, datatype, item, extent, commutes }
    }

    /// Whether the operation is a user's.
    pub fn is_users(&self) -> bool {
        self.commutes.is_some()
    }

    /// Whether a plan for this serves the operation that has its handle now.
    ///
    /// # Safety
    /// The handle is live.
    #[inline]
    pub unsafe fn is_current(&self) -> bool {
        // SAFETY: the same contract.
        self.commutes.is_none_or(|known| known == unsafe { commutes(self.op) })
    }

    /// Keeps its handles alive, for a call that outlasts the function that began it.
    ///
    /// # Safety
    /// They are live now.
    pub unsafe fn hold(&self) -> Hold {
        // SAFETY: the same contract.
        unsafe { Hold::new(self.op, self.datatype) }
    }

    /// The erased form, which is valid while `self` stays where it is and its handles are live.
    pub fn reduction(&self) -> Reduction {
        let traits = Operation { commutative: self.commutes != Some(false), exact: false };
        Reduction::with_kernel(kernel, std::ptr::from_ref(self).cast(), traits)
    }

    /// As [`Reduction::apply`], for `count` items. The library's result replaces its right operand.
    unsafe fn apply(&self, left: *const u8, right: *const u8, into: *mut u8, count: usize) {
        let bytes = count * self.item.bytes();
        let alignment = 1 << self.extent.trailing_zeros().min(align_of::<u128>().ilog2());
        let start = self.item.run_start().filter(|_| self.extent == self.item.bytes() as isize);
        // The address by which the type finds packed items, if it can.
        let as_laid_out = |packed: *const u8| {
            let start = start.filter(|_| packed.addr().is_multiple_of(alignment))?;
            Some(packed.cast_mut().wrapping_offset(-start))
        };
        let (mut first, mut second) = (Room::new(), Room::new());
        // SAFETY: the caller vouches for the three arrays, and a room holds `count` items.
        unsafe {
            let result = as_laid_out(into);
            let operand = as_laid_out(left).filter(|_| left != into || result.is_none());
            let operand = operand.unwrap_or_else(|| self.lay_out(left, count, &mut first));
            if result.is_some() && right != into {
                into.copy_from_nonoverlapping(right, bytes);
            }
            let target = result.unwrap_or_else(|| self.lay_out(right, count, &mut second));
            checked!(PMPI_Reduce_local(
                operand.cast(),
                target.cast(),
                int(count),
                self.datatype,
                self.op
            ));
            if result.is_none() {
                self.items(count).pack(target, 0, into, bytes);
            }
        }
    }

    /// Unpacks `count` items into `room`, and gives the address by which their type finds them.
    unsafe fn lay_out(&self, packed: *const u8, count: usize, room: &mut Room) -> *mut u8 {
        const UNIT: usize = size_of::<u128>();
        /// A function may assign the last structure whole, with up to this much padding.
        const MOST_PADDING_BYTES: usize = 256;
        let items = self.items(count);
        let (reach, padding) = (items.reach(), self.extent.unsigned_abs().min(MOST_PADDING_BYTES));
        let lowest = (reach.start - padding as isize) & -(UNIT as isize);
        room.reserve_exact((reach.end.abs_diff(lowest) + padding).div_ceil(UNIT));
        let address = room.as_mut_ptr().cast::<u8>().wrapping_offset(-lowest);
        // SAFETY: the caller vouches for the packed items, and the room covers their places.
        unsafe { items.unpack(address, 0, packed, items.bytes()) };
        address
    }

    fn items(&self, count: usize) -> TypeMap {
        self.item.clone().repeated(count, self.extent)
    }
}

/// The contract is that of [`Reduction::apply`].
unsafe fn kernel(this: *const (), left: *const u8, right: *const u8, into: *mut u8, bytes: usize) {
    // SAFETY: `reduction` paired this with its value, and each piece is whole items of the arrays.
    unsafe {
        let this = &*this.cast::<LibraryReduction>();
        let item_bytes = this.item.bytes();
        let piece_bytes = if bytes <= WHOLE_BYTES {
            bytes
        } else {
            (WHOLE_BYTES / item_bytes).max(1) * item_bytes
        };
        for at in (0..bytes).step_by(piece_bytes.max(1)) {
            let count = piece_bytes.min(bytes - at) / item_bytes;
            this.apply(left.add(at), right.add(at), into.add(at), count);
        }
    }
}

unsafe fn commutes(op: MPI_Op) -> bool {
    // SAFETY: the caller's handle is live, and the call writes the flag.
    unsafe { returned(|flag| checked!(PMPI_Op_commutative(op, flag))) != 0 }
}
