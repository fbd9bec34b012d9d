//! Attributes, by which MPI calls back when a communicator ends.

use std::ffi::{c_int, c_void};

use collsel::abi::never_copy;
use collsel::mpi::ffi::MPI_Comm;
use collsel::mpi_call;

/// The key of an attribute that duplicates do not inherit.
#[derive(Clone, Copy)]
pub struct Attribute(c_int);

type Deleted = unsafe extern "C" fn(MPI_Comm, c_int, *mut c_void, *mut c_void) -> c_int;

impl Attribute {
    /// A new key, whose deletion calls `deleted`.
    pub fn new(deleted: Deleted) -> Self {
        let (mut key, state) = (0, std::ptr::null_mut());
        // SAFETY: MPI is running, and its errors are still fatal.
        unsafe {
            mpi_call!(PMPI_Comm_create_keyval(Some(never_copy), Some(deleted), &mut key, state))
        };
        Self(key)
    }

    /// Has MPI call this key's function when `comm` is freed.
    ///
    /// # Safety
    /// `comm` is live.
    pub unsafe fn watch(self, comm: MPI_Comm) {
        // SAFETY: the same contract.
        let code = unsafe { mpi_call!(PMPI_Comm_set_attr(comm, self.0, std::ptr::null_mut())) };
        assert_eq!(code, 0, "collsel: cannot set an attribute on a communicator");
    }

    /// Takes it off `comm` again, which calls this key's function.
    ///
    /// # Safety
    /// `comm` is live and has it.
    pub unsafe fn unwatch(self, comm: MPI_Comm) {
        // SAFETY: the same contract.
        unsafe { mpi_call!(PMPI_Comm_delete_attr(comm, self.0)) };
    }
}
