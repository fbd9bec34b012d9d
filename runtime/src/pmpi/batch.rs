//! Requests that are tested together: one call, and one turn of the library's progress, for all.

use std::ffi::c_int;

use mpi::ffi::{MPI_Request, MPI_Status};

use super::{handles, hook, int, test};

/// Active requests, each with a number that says whose it is.
#[derive(Default)]
pub struct Batch {
    requests: Vec<MPI_Request>,
    owners: Vec<usize>,
    /// Room for what a test finds.
    indices: Vec<c_int>,
    statuses: Vec<MPI_Status>,
}

impl Batch {
    /// Takes over the request that `start` writes.
    ///
    /// # Safety
    /// It writes an active one, or panics.
    #[inline]
    pub unsafe fn add(&mut self, owner: usize, start: impl FnOnce(*mut MPI_Request)) {
        // SAFETY: the same contract.
        self.requests.push(unsafe { super::returned(start) });
        self.owners.push(owner);
    }

    /// Gives the owner and the status of each request that has ended to `ended`.
    #[inline]
    pub fn test(&mut self, mut ended: impl FnMut(usize, &MPI_Status)) {
        let count = self.requests.len();
        let mut found = 0;
        if count > 1 && hook::may_poll() {
            self.indices.reserve(count);
            self.statuses.reserve(count);
            let (indices, statuses) = (self.indices.as_mut_ptr(), self.statuses.as_mut_ptr());
            // SAFETY: the requests are active, and the call writes an index and a status for each that
            // it has `found`, for which there is room.
            unsafe {
                let requests = self.requests.as_mut_ptr();
                let code = crate::mpi_call!(PMPI_Testsome(
                    int(count),
                    requests,
                    &mut found,
                    indices,
                    statuses
                ));
                if code == mpi::ffi::MPI_ERR_IN_STATUS as c_int {
                    (0..found as usize)
                        .for_each(|at| super::check("a transfer", (*statuses.add(at)).MPI_ERROR));
                }
                super::check("PMPI_Testsome", code);
                for at in 0..found as usize {
                    ended(self.owners[*indices.add(at) as usize], &*statuses.add(at));
                }
            }
        } else {
            for (request, &owner) in self.requests.iter_mut().zip(&self.owners) {
                // SAFETY: it is active.
                if let Some(status) = unsafe { test(request) } {
                    ended(owner, &status);
                    found += 1;
                }
            }
        }
        if found > 0 {
            let (null, mut requests) = (handles().request_null, self.requests.iter());
            self.owners.retain(|_| requests.next() != Some(&null));
            self.requests.retain(|&request| request != null);
        }
    }
}
