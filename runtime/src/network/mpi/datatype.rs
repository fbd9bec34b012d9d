//! What MPI knows about a caller's datatype, and packing by it.

use std::ffi::{c_int, c_void};
use std::sync::Mutex;

use mpi::ffi::{self, MPI_Datatype};

use super::envelope::is_in_order;
use super::{handles, int, returned};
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
    /// `None` unless it is one of those that collsel can reduce.
    #[inline]
    pub fn predefined(handle: MPI_Datatype) -> Option<Self> {
        Scalar::of(handle).map(|scalar| Self::plain(handle, scalar.bytes()))
    }

    /// Single bytes.
    pub fn bytes() -> Self {
        Self::plain(Scalar::U8.handle(), 1)
    }

    #[inline]
    fn plain(handle: MPI_Datatype, size: usize) -> Self {
        Self { handle, size, extent: size as isize, is_plain: true }
    }

    /// Asks the library.
    ///
    /// # Safety
    /// `handle` is a committed datatype, and stays so while the result is used.
    pub(super) unsafe fn query(handle: MPI_Datatype) -> Self {
        let (mut start, mut extent) = (0, 0);
        // SAFETY: the handle is live, and each call writes what it is asked for.
        unsafe {
            let size = returned(|size| checked!(PMPI_Type_size_x(handle, size)));
            checked!(PMPI_Type_get_extent_x(handle, &mut start, &mut extent));
            let is_plain = start == 0 && extent == size && is_in_order(handle);
            Self { handle, size: size as usize, extent: extent as isize, is_plain }
        }
    }

    /// Copies `count` items at `items` to the bytes at `packed`, or back if it is to `unpack`.
    ///
    /// # Safety
    /// Both places hold `count` items.
    pub unsafe fn convert(&self, items: *mut c_void, count: usize, packed: *mut u8, unpack: bool) {
        if self.size * count == 0 {
            return;
        }
        if self.size > c_int::MAX as usize {
            // SAFETY: the same contract.
            return unsafe { self.convert_by_message(items, count, packed, unpack) };
        }
        if items.is_null() {
            // SAFETY: the same contract.
            return unsafe { self.convert_from_bottom(count, packed, unpack) };
        }
        // MPI measures the packed side with an int.
        let most = c_int::MAX as usize / self.size;
        for first in (0..count).step_by(most) {
            let count = most.min(count - first);
            let items = items.wrapping_byte_offset(first as isize * self.extent);
            let packed = packed.wrapping_add(first * self.size).cast();
            let (count, bytes, mut position) = (int(count), int(count * self.size), 0);
            // SAFETY: this part lies within both places.
            unsafe {
                let comm = handles().comm_self;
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

    /// One item is more than MPI can pack, so this rank sends the items to itself.
    unsafe fn convert_by_message(
        &self,
        items: *mut c_void,
        count: usize,
        packed: *mut u8,
        unpack: bool,
    ) {
        const RUN_BYTES: usize = 1 << 30;
        /// Threads may not split one communicator at once.
        static SPLITTING: Mutex<()> = Mutex::new(());
        let bytes = self.size * count;
        let run = |start: usize| (int(RUN_BYTES.min(bytes - start)), start as ffi::MPI_Aint);
        let (lengths, starts): (Vec<_>, Vec<_>) = (0..bytes).step_by(RUN_BYTES).map(run).unzip();
        // SAFETY: the new type covers the packed bytes, and it and the communicator are live until
        // they are freed.
        unsafe {
            let (runs, byte) = (int(lengths.len()), Scalar::U8.handle());
            let mut flat = returned(|new| {
                checked!(PMPI_Type_create_hindexed(
                    runs,
                    lengths.as_ptr(),
                    starts.as_ptr(),
                    byte,
                    new
                ))
            });
            checked!(PMPI_Type_commit(&mut flat));
            let mut comm = {
                let _turn = SPLITTING.lock();
                returned(|new| checked!(PMPI_Comm_split(handles().comm_self, 0, 0, new)))
            };
            let (typed, packed) = ((items, int(count), self.handle), (packed.cast(), 1, flat));
            let (from, to) = if unpack { (packed, typed) } else { (typed, packed) };
            let status = handles().status_ignore;
            checked!(PMPI_Sendrecv(
                from.0, from.1, from.2, 0, 0, to.0, to.1, to.2, 0, 0, comm, status
            ));
            checked!(PMPI_Comm_free(&mut comm));
            checked!(PMPI_Type_free(&mut flat));
        }
    }

    /// MPICH refuses to pack from `MPI_BOTTOM`, so this starts a little higher, with a type that
    /// reaches back as far.
    unsafe fn convert_from_bottom(&self, count: usize, packed: *mut u8, unpack: bool) {
        const LIFT: usize = 64;
        let back = -(LIFT as ffi::MPI_Aint);
        // SAFETY: the new type covers the same memory, and is live until it is freed.
        unsafe {
            let mut moved =
                returned(|new| checked!(PMPI_Type_create_hindexed(1, &1, &back, self.handle, new)));
            checked!(PMPI_Type_commit(&mut moved));
            for item in 0..count {
                let start = std::ptr::without_provenance_mut::<c_void>(LIFT)
                    .wrapping_byte_offset(item as isize * self.extent);
                Self { handle: moved, ..*self }.convert(
                    start,
                    1,
                    packed.add(item * self.size),
                    unpack,
                );
            }
            checked!(PMPI_Type_free(&mut moved));
        }
    }
}
