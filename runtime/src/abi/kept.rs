//! Keeps a flattened datatype on its handle, as an attribute.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{LazyLock, Mutex};

use mpi::ffi::MPI_Datatype;

use super::flatten::Datatype;
use crate::pmpi::{checked, returned, slot_of};

/// To set an attribute takes about as long as to flatten a regular type this many times, and many a
/// type is made for one call. So such a type is kept at one use in this many.
const USES_TO_KEEP: u32 = 16;
const SLOTS: usize = 32;

/// Grows whenever a type with the attribute is freed, since MPI may give its handle to another.
static GENERATION: AtomicU64 = AtomicU64::new(1);

thread_local! {
    /// This thread's latest finds: the generation, the handle, and its value.
    static RECENT: [Cell<(u64, usize, *const Datatype)>; SLOTS] =
        const { [const { Cell::new((0, 0, std::ptr::null())) }; SLOTS] };
}

/// The key of the attribute, whose value is a boxed [`Datatype`]. Duplicates do not inherit it.
static KEY: LazyLock<c_int> = LazyLock::new(|| {
    unsafe extern "C" fn copy(
        _: MPI_Datatype,
        _: c_int,
        _: *mut c_void,
        _: *mut c_void,
        _: *mut c_void,
        flag: *mut c_int,
    ) -> c_int {
        // SAFETY: MPI passes the address of the flag.
        unsafe { *flag = 0 };
        0
    }
    unsafe extern "C" fn delete(
        _: MPI_Datatype,
        _: c_int,
        value: *mut c_void,
        _: *mut c_void,
    ) -> c_int {
        GENERATION.fetch_add(1, AcqRel);
        // SAFETY: the value came from a box.
        drop(unsafe { Box::from_raw(value.cast::<Datatype>()) });
        0
    }
    // SAFETY: MPI is running, and the call writes the key.
    unsafe {
        returned(|key| {
            checked!(PMPI_Type_create_keyval(Some(copy), Some(delete), key, std::ptr::null_mut()))
        })
    }
});

impl Datatype {
    /// What is kept on `handle`, if this thread has just used that.
    ///
    /// # Safety
    /// The type is not freed while the result is used.
    #[inline]
    pub unsafe fn recent<'a>(handle: MPI_Datatype) -> Option<&'a Self> {
        let (generation, key, value) = RECENT.with(|all| all[slot_of(handle, SLOTS)].get());
        // SAFETY: a value lives until its type is freed, which starts a new generation.
        (key == handle.0 as usize && generation == GENERATION.load(Acquire))
            .then(|| unsafe { &*value })
    }

    /// What is kept on `handle`, which is then known to be committed.
    ///
    /// # Safety
    /// It is live while the result is used.
    pub unsafe fn kept<'a>(handle: MPI_Datatype) -> Option<&'a Self> {
        let mut value = std::ptr::null::<Self>();
        // SAFETY: the same contract, and a value lives as long as its type does.
        unsafe {
            let generation = GENERATION.load(Acquire);
            let found = returned(|flag| {
                checked!(PMPI_Type_get_attr(handle, *KEY, (&raw mut value).cast(), flag))
            });
            (found != 0).then(|| {
                let entry = (generation, handle.0 as usize, value);
                RECENT.with(|all| all[slot_of(handle, SLOTS)].set(entry));
                &*value
            })
        }
    }

    /// Flattens `handle`, and may keep the result on it.
    ///
    /// # Safety
    /// It is committed.
    pub unsafe fn new(handle: MPI_Datatype) -> Self {
        /// To replace a value would free it under another thread's eyes.
        static KEEPING: Mutex<()> = Mutex::new(());
        // SAFETY: the same contract.
        unsafe {
            let datatype = Self::flatten(handle);
            if datatype.map.is_irregular() || is_time_to_keep() {
                let _turn = KEEPING.lock();
                if Self::kept(handle).is_none() {
                    checked!(PMPI_Type_set_attr(
                        handle,
                        *KEY,
                        Box::into_raw(Box::new(datatype.clone())).cast()
                    ));
                }
            }
            datatype
        }
    }
}

/// By the golden ratio, so that no period in a program's calls keeps a type from its turn.
fn is_time_to_keep() -> bool {
    static TURN: AtomicU32 = AtomicU32::new(0);
    let turn = TURN.load(Relaxed).wrapping_add(0x9e37_79b9);
    TURN.store(turn, Relaxed);
    turn < u32::MAX / USES_TO_KEEP
}
