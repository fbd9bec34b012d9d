//! What becomes of each call.

use std::ffi::c_int;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Instant;

use collsel::Error;
use collsel::foreign::{ForeignCall, Reason};
use collsel::mpi::ffi::{self, MPI_Comm};

use crate::communicators::Communicators;
use crate::summary::Summary;

static JOB: AtomicPtr<Job> = AtomicPtr::new(std::ptr::null_mut());

/// This process's state, from `MPI_Init` to `MPI_Finalize`.
pub struct Job {
    pub communicators: Result<Communicators, Passed>,
    pub summary: Option<Summary>,
    /// Whether some rank has a GPU, whose runtime it may yet load.
    pub watches_gpus: bool,
}

/// Why a call went to the MPI library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passed {
    Chosen,
    Reduction,
    Invalid,
    OneRank,
    Outsiders,
    NoContext,
    Freed,
    Gpu,
    BadProfile,
    Disabled,
}

impl Job {
    pub fn install(self) {
        JOB.store(Box::into_raw(Box::new(self)), Ordering::Release);
    }

    /// # Safety
    /// No reference from [`Self::current`] is in use.
    pub unsafe fn uninstall() -> Option<Box<Self>> {
        let job = JOB.swap(std::ptr::null_mut(), Ordering::AcqRel);
        // SAFETY: the pointer came from a box, and nothing else can reach it now.
        (!job.is_null()).then(|| unsafe { Box::from_raw(job) })
    }

    #[inline]
    pub fn current() -> Option<&'static Self> {
        // SAFETY: the job lives until `uninstall`.
        unsafe { JOB.load(Ordering::Acquire).as_ref() }
    }

    /// Makes `call` through collsel or else by `library`, and gives MPI's return code.
    ///
    /// # Safety
    /// The arguments are those of a program's call.
    #[inline(always)]
    pub unsafe fn intercept(
        &self,
        comm: MPI_Comm,
        call: ForeignCall,
        library: impl Fn() -> c_int,
    ) -> c_int {
        let started = self.summary.as_ref().and_then(Summary::start);
        let (mut code, mut passed) = (0, None);
        let mut pass = |why| (code, passed) = (library(), Some(why));
        let all = self.communicators.as_ref().map_err(|why| *why);
        // SAFETY: the same contract.
        unsafe {
            match all.and_then(|all| all.serving(comm, self.watches_gpus)) {
                Ok(tuned) => {
                    if let Err(error) = tuned.run_foreign(call, |reason| pass(reason.into())) {
                        code = raise(comm, &error);
                    }
                }
                Err(why) => pass(why),
            }
        }
        if let (Some(summary), Some(started)) = (&self.summary, started) {
            summary.record(call.collective, passed, Instant::now() - started);
        }
        code
    }
}

/// Reports lengths that do not fit together as MPI would, and ends the job for anything else.
#[cold]
unsafe fn raise(comm: MPI_Comm, error: &Error) -> c_int {
    eprintln!("collsel: error: {error}");
    let code = ffi::MPI_ERR_TRUNCATE as c_int;
    // SAFETY: the caller's communicator is live.
    unsafe {
        match error {
            Error::Argument { .. } => ffi::PMPI_Comm_call_errhandler(comm, code),
            _ => ffi::PMPI_Abort(comm, 2),
        }
    };
    code
}

impl From<Reason> for Passed {
    #[inline]
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Chosen => Self::Chosen,
            Reason::Reduction => Self::Reduction,
            Reason::Invalid => Self::Invalid,
        }
    }
}

impl Passed {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Chosen => "the profile chose native",
            Self::Reduction => "a user's operation, or a type that only MPI can reduce",
            Self::Invalid => "an invalid argument",
            Self::OneRank => "a communicator of one rank",
            Self::Outsiders => "an inter-communicator, or ranks of another job",
            Self::NoContext => "too many live communicators",
            Self::Freed => "the communicator is being freed",
            Self::Gpu => "a GPU runtime is loaded",
            Self::BadProfile => "the profile could not be loaded",
            Self::Disabled => "collsel is disabled",
        }
    }
}
