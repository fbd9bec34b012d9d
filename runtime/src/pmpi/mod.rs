//! Thin wrappers of the MPI library. Calls use the `PMPI_` names, so that a profiler sees only the
//! program's, and every return code is checked.

use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;

use mpi::ffi;

/// Makes a call, and panics with the library's message if it fails.
macro_rules! checked {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::pmpi::check(stringify!($function), $crate::mpi_call!($function($($argument),*)))
    };
}

pub(crate) use checked;

mod batch;
pub mod finalize;
mod holds;
pub mod hook;
mod items;
pub mod library;
mod members;
mod reduce_local;
pub mod requests;
mod symbols;
mod types;
mod window;

pub use batch::Batch;
pub use holds::{Hold, postpones_free};
pub use items::{Items, copy_by_library};
pub use library::{bind, mpi_library};
pub use members::{bitwise_and, bytes_and, has_the_ranks_of, on_any_rank, ranks_within};
pub use reduce_local::{LibraryReduction, WHOLE_BYTES};
pub use symbols::{
    COLLSEL_COMM_TYPE_SHARED, COLLSEL_THREAD_MULTIPLE, bind_linked, handles, library, typed_like,
};
pub use types::{located, operation_name};
pub use window::Window;

/// `MPI_IN_PLACE`.
pub const IN_PLACE: *mut c_void =
    std::ptr::without_provenance_mut(if cfg!(open_mpi) { 1 } else { usize::MAX });

#[inline]
pub fn check(function: &str, code: c_int) {
    if code != 0 {
        fail(function, code);
    }
}

#[cold]
fn fail(function: &str, code: c_int) -> ! {
    panic!("collsel: {}", failure(function, code));
}

/// What the library says of a call's `code`.
fn failure(function: &str, code: c_int) -> String {
    let mut text = [0_u8; ffi::MPI_MAX_ERROR_STRING as usize + 1];
    // SAFETY: the buffer has the length that MPI asks for. If this fails too, it stays empty.
    unsafe { crate::mpi_call!(PMPI_Error_string(code, text.as_mut_ptr().cast(), &mut 0)) };
    let text = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
    format!("{function} failed with code {code}: {text}")
}

/// The value that `call` returns through a pointer.
///
/// # Safety
/// `call` writes it, or panics.
pub unsafe fn returned<T>(call: impl FnOnce(*mut T)) -> T {
    let mut value = MaybeUninit::uninit();
    call(value.as_mut_ptr());
    // SAFETY: the caller says that it is written.
    unsafe { value.assume_init() }
}

/// A count as MPI takes it. Callers keep within `max_message_bytes`.
pub fn int(count: usize) -> c_int {
    count.try_into().expect("a count that fits MPI's int")
}

/// The copy callback of an attribute that duplicates do not inherit.
///
/// # Safety
/// Only MPI calls it.
pub unsafe extern "C" fn never_copy<Handle>(
    _: Handle,
    _: c_int,
    _: *mut c_void,
    _: *mut c_void,
    _: *mut c_void,
    copied: *mut c_int,
) -> c_int {
    // SAFETY: MPI passes the address of the flag.
    unsafe { *copied = 0 };
    0
}

/// The status of a request, once it is done.
///
/// # Safety
/// The request is live or null.
pub unsafe fn test(request: &mut ffi::MPI_Request) -> Option<ffi::MPI_Status> {
    // SAFETY: the same contract, and a status is plain integers.
    unsafe {
        let mut status = hook::may_test(*request).then(|| std::mem::zeroed())?;
        (returned(|done| checked!(PMPI_Test(request, done, &mut status))) != 0).then_some(status)
    }
}
