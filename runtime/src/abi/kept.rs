//! Keeps a flattened datatype on its handle, as an attribute.

use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::{LazyLock, Mutex};

use mpi::ffi::MPI_Datatype;

use super::flatten::Datatype;
use crate::operation::TYPE_GENERATION;
use crate::pmpi::{checked, never_copy, returned};

/// To set an attribute takes many times as long as to flatten a regular type, and many a type is
/// made for one call. So such a type is kept at one use in this many.
const USES_TO_KEEP: u32 = 64;

/// The key of the attribute, whose value is a boxed [`Datatype`]. Duplicates do not inherit it.
static KEY: LazyLock<c_int> = LazyLock::new(|| {
    unsafe extern "C" fn delete(
        _: MPI_Datatype,
        _: c_int,
        value: *mut c_void,
        _: *mut c_void,
    ) -> c_int {
        TYPE_GENERATION.fetch_add(1, AcqRel);
        // SAFETY: the value came from a box.
        drop(unsafe { Box::from_raw(value.cast::<Datatype>()) });
        0
    }
    // SAFETY: MPI is running, and the call writes the key.
    unsafe {
        returned(|key| {
            checked!(PMPI_Type_create_keyval(
                Some(never_copy),
                Some(delete),
                key,
                std::ptr::null_mut()
            ))
        })
    }
});

impl Datatype {
    /// What is kept on `handle`, which is then known to be committed.
    ///
    /// # Safety
    /// It is live.
    pub unsafe fn kept(handle: MPI_Datatype) -> Option<Self> {
        let mut value = std::ptr::null::<Self>();
        // SAFETY: the same contract, and a value lives as long as its type does.
        unsafe {
            let found = returned(|flag| {
                checked!(PMPI_Type_get_attr(handle, *KEY, (&raw mut value).cast(), flag))
            });
            (found != 0).then(|| (*value).clone())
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
            let mut datatype = Self::flatten(handle);
            if !datatype.lasts && (datatype.map.is_irregular() || is_time_to_keep()) {
                datatype.lasts = true;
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
