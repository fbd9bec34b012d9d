//! What becomes of each call.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Instant;

use collsel::abi::AbiCall;
use collsel::mpi::ffi::{self, MPI_Comm};
use collsel::{Error, mpi_call};

use crate::communicators::Communicators;
use crate::passed::Passed;
use crate::summary::Summary;

/// Null but between `MPI_Init` and `MPI_Finalize`.
static CURRENT: AtomicPtr<Job> = AtomicPtr::new(std::ptr::null_mut());

/// This process's state, from `MPI_Init` to `MPI_Finalize`.
pub struct Job {
    pub communicators: Result<Communicators, Passed>,
    pub summary: Option<Summary>,
    /// Whether some rank has a GPU, whose runtime it may yet load.
    pub watches_gpus: bool,
}

impl Job {
    pub fn install(self) {
        /// It is never freed, since a session's threads may be in a call when the world ends.
        static JOB: OnceLock<Job> = OnceLock::new();
        CURRENT.store(std::ptr::from_ref(JOB.get_or_init(|| self)).cast_mut(), Ordering::Release);
    }

    /// Sends all later calls straight to the library.
    pub fn uninstall() -> Option<&'static Self> {
        // SAFETY: it is null, or points at a static.
        unsafe { CURRENT.swap(std::ptr::null_mut(), Ordering::AcqRel).as_ref() }
    }

    #[inline]
    pub fn current() -> Option<&'static Self> {
        // SAFETY: as above.
        unsafe { CURRENT.load(Ordering::Acquire).as_ref() }
    }

    /// Makes what `call` gives through collsel or else by `library`, and gives MPI's return code.
    ///
    /// # Safety
    /// The arguments are those of a program's call.
    #[inline(always)]
    pub unsafe fn intercept(
        &self,
        comm: MPI_Comm,
        call: impl Fn() -> AbiCall + Copy,
        library: impl Fn() -> c_int,
    ) -> c_int {
        let started = self.summary.as_ref().and_then(Summary::start);
        let (mut code, mut passed) = (0, None);
        let mut pass = |why| (code, passed) = (library(), Some(why));
        let all = self.communicators.as_ref().map_err(|why| *why);
        // SAFETY: the same contract.
        unsafe {
            match all.and_then(|all| {
                all.serving(comm, |rank| call().is_attended(rank), self.watches_gpus)
            }) {
                Ok(tuned) => {
                    if let Err(error) = tuned.run_abi(call, |reason| pass(reason.into())) {
                        code = raise(comm, &error);
                    }
                }
                Err(why) => pass(why),
            }
        }
        if let (Some(summary), Some(started)) = (&self.summary, started) {
            summary.record(call().collective, passed, Instant::now() - started);
        }
        code
    }
}

/// Reports lengths that do not fit together as MPI would, and ends the job for anything else.
#[cold]
unsafe fn raise(comm: MPI_Comm, error: &Error) -> c_int {
    // The handler may well end the job too.
    collsel_system::say_last(format_args!("error: {error}"));
    let code = ffi::MPI_ERR_TRUNCATE as c_int;
    // SAFETY: the caller's communicator is live.
    unsafe {
        match error {
            // Only a root can have such an error, and the other ranks would wait for it.
            Error::Argument { collective, .. } if !collective.is_rooted() => {
                mpi_call!(PMPI_Comm_call_errhandler(comm, code))
            }
            _ => mpi_call!(PMPI_Abort(comm, 2)),
        }
    };
    code
}
