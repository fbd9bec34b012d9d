//! What MPI knows about a caller's datatype, and packing by it.

use std::ffi::{c_int, c_void};
use std::sync::Mutex;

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

unsafe extern "C" {
    safe static COLLSEL_COMBINER_NAMED: c_int;
    safe static COLLSEL_COMBINER_DUP: c_int;
    safe static COLLSEL_COMBINER_CONTIGUOUS: c_int;
}

impl Datatype {
    /// `None` for the null handle.
    ///
    /// # Safety
    /// Any other `handle` is a committed datatype, and stays so while the result is used.
    #[inline]
    pub unsafe fn new(handle: MPI_Datatype) -> Option<Self> {
        match Scalar::of(handle) {
            Some(scalar) => Some(Self::plain(handle, scalar.bytes())),
            // SAFETY: the same contract.
            None => unsafe { Self::query(handle) },
        }
    }

    pub fn bytes() -> Self {
        Self::plain(Scalar::U8.handle(), 1)
    }

    #[inline]
    fn plain(handle: MPI_Datatype, size: usize) -> Self {
        Self { handle, size, extent: size as isize, is_plain: true }
    }

    /// [`Self::new`], by asking the library.
    pub(super) unsafe fn query(handle: MPI_Datatype) -> Option<Self> {
        let (mut start, mut extent) = (0, 0);
        // SAFETY: the handle is live if it is not null, and each call writes what it is asked for.
        unsafe {
            if handle == ffi::RSMPI_DATATYPE_NULL {
                return None;
            }
            let size = returned(|size| checked!(PMPI_Type_size_x(handle, size)));
            checked!(PMPI_Type_get_extent_x(handle, &mut start, &mut extent));
            let is_plain = start == 0 && extent == size && is_in_order(handle);
            Some(Self { handle, size: size as usize, extent: extent as isize, is_plain })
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
                returned(|new| checked!(PMPI_Comm_split(ffi::RSMPI_COMM_SELF, 0, 0, new)))
            };
            let (typed, packed) = ((items, int(count), self.handle), (packed.cast(), 1, flat));
            let (from, to) = if unpack { (packed, typed) } else { (typed, packed) };
            let status = ffi::RSMPI_STATUS_IGNORE;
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

/// Whether a type is a predefined one, or a run of one. Other types may have no gaps and still
/// list their parts in another order than memory.
unsafe fn is_in_order(handle: MPI_Datatype) -> bool {
    // SAFETY: the caller's handle is live. Both combiners have at most one integer and one type,
    // and MPI gives a new handle for a part that is not predefined.
    unsafe {
        let envelope = |handle| {
            let mut integers = 0;
            let combiner = returned(|it| {
                checked!(PMPI_Type_get_envelope(handle, &mut integers, &mut 0, &mut 0, it))
            });
            (combiner, integers)
        };
        let (combiner, integers) = envelope(handle);
        if combiner != COLLSEL_COMBINER_DUP && combiner != COLLSEL_COMBINER_CONTIGUOUS {
            return combiner == COLLSEL_COMBINER_NAMED;
        }
        let mut part = returned(|part| {
            checked!(PMPI_Type_get_contents(handle, integers, 0, 1, &mut 0, &mut 0, part))
        });
        let in_order = is_in_order(part);
        if envelope(part).0 != COLLSEL_COMBINER_NAMED {
            checked!(PMPI_Type_free(&mut part));
        }
        in_order
    }
}
