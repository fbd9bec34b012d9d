//! A back end of the preload library: it takes over the blocking collectives of an unmodified
//! program, for the MPI libraries of one ABI.
//!
//! The shim loads it when the program first calls such a library, and sends it the calls for which
//! it has a `collsel_MPI_` function. It links no MPI: see [`collsel_bind`].

mod attribute;
mod collectives;
mod communicators;
mod constructors;
mod freeing;
mod gpu;
mod job;
mod lifecycle;
mod passed;
mod roll_call;
mod sessions;
mod summary;

use std::sync::{Mutex, MutexGuard, PoisonError};

const _: () = assert!(size_of::<usize>() == 8, "`MPI_Aint` is taken to be as wide as `MPI_Count`");

/// Whether this back end will serve the MPI library that holds `address`.
#[unsafe(no_mangle)]
pub extern "C" fn collsel_bind(address: usize) -> bool {
    collsel::abi::bind(address)
}

/// The library's own `P$name`, which has this signature. The shim comes here only for functions
/// that the library has.
macro_rules! own {
    ($name:expr, fn($($type:ty),*)) => {{
        type Function = unsafe extern "C" fn($($type),*) -> std::ffi::c_int;
        static FUNCTION: std::sync::LazyLock<Function> = std::sync::LazyLock::new(|| {
            let found = collsel::abi::library().own(collsel::c_name!("P", $name));
            // SAFETY: the signature is the MPI standard's.
            unsafe { std::mem::transmute_copy(&found.expect("each function has a `PMPI_` name")) }
        });
        *FUNCTION
    }};
}

use own;

/// A panic cannot unwind into the program and so ends it, which makes poison meaningless.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
