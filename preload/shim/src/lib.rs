//! The shim: the library that programs preload.
//!
//! It links libc alone, and does nothing until one of its symbols is called. Each of those jumps to
//! the definition that the caller would have had without the shim or, if that is an MPI library's
//! own, to the back end for that library.
//!
//! It has the `PMPI_` names as well as the `MPI_` ones. That puts it under profilers and Fortran's
//! bindings, and lets the ranks of one call come by either name.

mod backend;
mod definition;
mod narrow;
mod symbol;
mod table;
mod unused;

use std::ffi::c_char;

/// AddressSanitizer refuses to start unless it is the first library, since an earlier one might
/// define `malloc` or its like. The shim defines none of them.
#[unsafe(no_mangle)]
pub extern "C" fn __asan_default_options() -> *const c_char {
    c"verify_asan_link_order=0".as_ptr()
}
