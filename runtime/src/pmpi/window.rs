//! A dynamic window, open to all ranks for as long as it lives.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr::{null, with_exposed_provenance_mut};

use mpi::ffi::{self, MPI_Aint, MPI_Comm, MPI_Request, MPI_Win};

use super::symbols::{COLLSEL_WIN_MODEL, COLLSEL_WIN_UNIFIED};
use super::{failure, handles, int, library, on_any_rank};
use crate::mpi_call;
use crate::op::Scalar;

/// Makes a call, and gives the library's message if it fails.
macro_rules! tried {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match mpi_call!($function($($argument),*)) {
            0 => Ok(()),
            code => Err(failure(stringify!($function), code)),
        }
    };
}

/// Its errors are returned. The safety of its methods is that of the MPI calls that they name.
pub struct Window(MPI_Win);

impl Window {
    /// Collective: a window in which each rank has read and written the next one's memory, or why not.
    ///
    /// # Safety
    /// `comm` is live, returns its errors, and has no message in flight.
    pub unsafe fn new(comm: MPI_Comm, rank: usize, size: usize) -> Result<Self, String> {
        // SAFETY: the same contract.
        unsafe {
            let agreed = |own: Result<(), String>| match on_any_rank(comm, [own.is_err()]) {
                [false] => Ok(()),
                [true] => own.and(Err("they fail on another rank".into())),
            };
            let mut handle = std::mem::zeroed();
            // If only some ranks have one, they cannot free it.
            agreed(tried!(PMPI_Win_create_dynamic(handles().info_null, comm, &mut handle)))?;
            let (mut window, words) = (Self(handle), Box::into_raw(Box::new([rank as u64 + 1, 0])));
            let opened =
                (window.open()).and_then(|()| tried!(PMPI_Win_attach(handle, words.cast(), 16)));
            let is_attached = opened.is_ok();
            let tested = agreed(opened).and_then(|()| {
                let peers = [(rank + size - 1) % size, (rank + 1) % size];
                agreed(window.pass_round(comm, words, peers))?;
                let arrived = tried!(PMPI_Win_sync(handle))
                    .map(|()| (&raw const (*words)[1]).read_volatile());
                agreed(arrived.and_then(|it| {
                    (it == rank as u64 + 1).then_some(()).ok_or("a test moved wrong data".into())
                }))
            });
            is_attached.then(|| mpi_call!(PMPI_Win_detach(handle, words.cast())));
            tested.is_err().then(|| window.close());
            drop(Box::from_raw(words));
            tested.map(|()| window)
        }
    }

    /// `MPI_Win_attach`; says whether it worked. Fabrics limit how much can be attached.
    pub unsafe fn attach(&self, addresses: &Range<usize>) -> bool {
        let start = with_exposed_provenance_mut(addresses.start);
        // SAFETY: see above.
        unsafe { mpi_call!(PMPI_Win_attach(self.0, start, addresses.len() as MPI_Aint)) == 0 }
    }

    /// `MPI_Win_detach`.
    pub unsafe fn detach(&self, addresses: &Range<usize>) {
        // SAFETY: see above.
        unsafe { checked!(PMPI_Win_detach(self.0, with_exposed_provenance_mut(addresses.start))) }
    }

    /// `MPI_Rput` of `bytes` to an `address` of `rank` if this `writes`, and otherwise `MPI_Rget`.
    pub unsafe fn start(
        &self,
        writes: bool,
        (own, bytes): (*mut u8, usize),
        (rank, address): (usize, usize),
        new: *mut MPI_Request,
    ) {
        let (own, count, byte) = (own.cast::<c_void>(), int(bytes), Scalar::U8.handle());
        let (rank, at) = (int(rank), address as MPI_Aint);
        // SAFETY: see above.
        unsafe {
            match writes {
                true => checked!(PMPI_Rput(own, count, byte, rank, at, count, byte, self.0, new)),
                false => checked!(PMPI_Rget(own, count, byte, rank, at, count, byte, self.0, new)),
            }
        }
    }

    /// `MPI_Win_flush`, which may block until `rank` is inside MPI.
    pub unsafe fn flush(&self, rank: usize) {
        // SAFETY: see above.
        unsafe { checked!(PMPI_Win_flush(int(rank), self.0)) }
    }

    /// Collective: `MPI_Win_free`. It fails quietly, since the window may not have opened.
    pub unsafe fn close(&mut self) {
        // SAFETY: see above.
        unsafe {
            mpi_call!(PMPI_Win_unlock_all(self.0));
            mpi_call!(PMPI_Win_free(&mut self.0));
        }
    }

    /// In the separate model, no rank may write to a window while its owner writes to any part of it.
    unsafe fn open(&self) -> Result<(), String> {
        let (mut model, mut found) = (null::<c_int>(), 0);
        // SAFETY: the value of this attribute is a pointer to an int that MPI keeps, and the name has room.
        unsafe {
            tried!(PMPI_Win_set_errhandler(self.0, handles().errors_return))?;
            tried!(PMPI_Win_get_attr(
                self.0,
                COLLSEL_WIN_MODEL,
                (&raw mut model).cast(),
                &mut found
            ))?;
            if found == 0 || *model != COLLSEL_WIN_UNIFIED {
                return Err("its windows do not have the unified memory model".into());
            }
            let mut name = [0_u8; ffi::MPI_MAX_OBJECT_NAME as usize];
            tried!(PMPI_Win_get_name(self.0, name.as_mut_ptr().cast(), &mut 0))?;
            // That component passes the test, and crashes once regions come and go.
            if name.starts_with(b"ucx window") && library::name().starts_with("Open MPI 4.") {
                return Err("the dynamic windows of Open MPI 4's osc/ucx are unsound".into());
            }
            tried!(PMPI_Win_lock_all(ffi::MPI_MODE_NOCHECK as c_int, self.0))
        }
    }

    /// Collective: copies the next rank's first word to its second. The `words` are attached.
    unsafe fn pass_round(
        &self,
        comm: MPI_Comm,
        words: *mut [u64; 2],
        peers: [usize; 2],
    ) -> Result<(), String> {
        let ([before, next], byte, ignore) =
            (peers.map(int), Scalar::U8.handle(), handles().status_ignore);
        let (own, mut theirs) = (words.expose_provenance() as i64, 0_i64);
        let (from, into) = ((&raw const own).cast(), (&raw mut theirs).cast());
        // It outlives a transfer that has failed half-way.
        let word = Box::into_raw(Box::new(0_u64));
        // SAFETY: each buffer has eight bytes.
        unsafe {
            let synced = tried!(PMPI_Win_sync(self.0));
            checked!(PMPI_Sendrecv(from, 8, byte, before, 0, into, 8, byte, next, 0, comm, ignore));
            synced?;
            tried!(PMPI_Get(word.cast(), 8, byte, next, theirs as MPI_Aint, 8, byte, self.0))?;
            tried!(PMPI_Win_flush(next, self.0))?;
            tried!(PMPI_Put(word.cast(), 8, byte, next, theirs as MPI_Aint + 8, 8, byte, self.0))?;
            tried!(PMPI_Win_flush(next, self.0))?;
            drop(Box::from_raw(word));
        }
        Ok(())
    }
}
