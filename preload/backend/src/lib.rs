//! A back end of the preload library: it takes over the collectives of an unmodified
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
mod memory;
mod neighbourhoods;
mod passed;
mod persistent;
mod roll_call;
mod sessions;
mod shortcut;
mod summary;

use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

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
        static ADDRESS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
        let address = match ADDRESS.load(std::sync::atomic::Ordering::Relaxed) {
            0 => $crate::find_own(collsel::c_name!("P", $name), &ADDRESS),
            known => known,
        };
        // SAFETY: the signature is the MPI standard's.
        unsafe { std::mem::transmute::<usize, Function>(address) }
    }};
}

use own;

#[cold]
fn find_own(name: &CStr, kept: &AtomicUsize) -> usize {
    let found = collsel::abi::library().own(name).expect("each function has a `PMPI_` name");
    kept.store(found.addr().get(), Relaxed);
    found.addr().get()
}
