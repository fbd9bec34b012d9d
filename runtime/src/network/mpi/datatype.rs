//! What MPI knows about a caller's datatype, and packing by it.

use std::ffi::{c_int, c_void};

use mpi::ffi::{self, MPI_Datatype};

use super::{int, returned};
use crate::op::Scalar;

/// A datatype's measures.
#[derive(Clone, Copy)]
pub struct Datatype {
    handle: MPI_Datatype,
    /// The bytes of data in one item.
    pub size: usize,
    /// The distance from one item to the next.
    pub extent: isize,
    /// Whether items in memory are the same bytes as packed ones.
    pub is_plain: bool,
}

impl Datatype {
    /// # Safety
    /// `handle` is a committed datatype, and stays so while the result is used.
    #[inline]
    pub unsafe fn new(handle: MPI_Datatype) -> Self {
        match Scalar::of(handle) {
            Some(scalar) => Self {
                handle,
                size: scalar.bytes(),
                extent: scalar.bytes() as isize,
                is_plain: true,
            },
            // SAFETY: the same contract.
            None => unsafe { Self::query(handle) },
        }
    }

    unsafe fn query(handle: MPI_Datatype) -> Self {
        let (mut start, mut extent, mut parts) = (0, 0, 0);
        // SAFETY: the handle is live, and each call writes what it is asked for.
        unsafe {
            let size = returned(|size| checked!(PMPI_Type_size_x(handle, size)));
            checked!(PMPI_Type_get_extent_x(handle, &mut start, &mut extent));
            checked!(PMPI_Type_get_envelope(handle, &mut 0, &mut 0, &mut parts, &mut 0));
            // A derived type with no gaps may still list its parts in another order than memory.
            let is_plain = parts == 0 && start == 0 && extent == size;
            Self { handle, size: size as usize, extent: extent as isize, is_plain }
        }
    }

    /// Copies `count` items at `items` to the bytes at `packed`, or back if it is to `unpack`.
    ///
    /// # Safety
    /// Both places hold `count` items.
    pub unsafe fn convert(&self, items: *mut c_void, count: usize, packed: *mut u8, unpack: bool) {
        if self.size == 0 {
            return;
        }
        // MPI measures the packed side with an int.
        let most = (c_int::MAX as usize / self.size).max(1);
        for first in (0..count).step_by(most) {
            let count = most.min(count - first);
            let items = items.wrapping_byte_offset(first as isize * self.extent);
            let packed = packed.wrapping_add(first * self.size).cast();
            let (count, bytes, mut position) = (int(count), int(count * self.size), 0);
            // SAFETY: this part lies within both places, and the static is a constant.
            unsafe {
                let comm = ffi::RSMPI_COMM_SELF;
                if unpack {
                    checked!(PMPI_Unpack(
                        packed,
                        bytes,
                        &mut position,
                        items,
                        count,
                        self.handle,
                        comm
                    ));
                } else {
                    checked!(PMPI_Pack(
                        items,
                        count,
                        self.handle,
                        packed,
                        bytes,
                        &mut position,
                        comm
                    ));
                }
            }
            assert_eq!(position, bytes, "collsel: the MPI library packs more than the data");
        }
    }
}
