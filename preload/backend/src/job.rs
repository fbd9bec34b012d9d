//! What becomes of each call.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use collsel::abi::{AbiCall, Memory, has_progress_hook, with_stack};
use collsel::algorithms::{Collective, Form};
use collsel::mpi::ffi::{self, MPI_Comm, MPI_Request};
use collsel::{Communicator, Error, mpi_call};

use crate::communicators::Communicators;
use crate::passed::Passed;
use crate::summary::Summary;
use crate::{persistent, shortcut};

/// Null but between `MPI_Init` and `MPI_Finalize`.
static CURRENT: AtomicPtr<Job> = AtomicPtr::new(std::ptr::null_mut());

/// This process's state, from `MPI_Init` to `MPI_Finalize`.
pub struct Job {
    pub communicators: Result<Communicators, Passed>,
    pub summary: Option<Summary>,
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
    pub unsafe fn run(
        &self,
        comm: MPI_Comm,
        call: impl Fn() -> AbiCall + Copy,
        library: impl Fn() -> c_int,
    ) -> c_int {
        // SAFETY: the same contract.
        unsafe {
            let is_attended = move |rank| call().is_attended(rank);
            self.serve(
                Form::Blocking,
                comm,
                call,
                is_attended,
                library,
                #[inline(always)]
                |tuned, memory, pass| match memory {
                    Memory::Host => tuned.run_abi(call, |reason| pass.on(reason.into())),
                    Memory::Any => tuned.run_staged(&call(), |reason| pass.on(reason.into())),
                },
            )
        }
    }

    /// The same for a call that gives a `request`.
    ///
    /// # Safety
    /// As for [`Self::run`].
    #[inline(never)]
    pub unsafe fn start(
        &self,
        form: Form,
        comm: MPI_Comm,
        call: &AbiCall,
        request: *mut MPI_Request,
        library: &dyn Fn() -> c_int,
    ) -> c_int {
        if request.is_null() {
            return library();
        }
        let is_persistent = form == Form::Persistent;
        // SAFETY: the same contract, and the request is the program's to be written.
        unsafe {
            self.serve(
                form,
                comm,
                || *call,
                |_| is_persistent && has_progress_hook(),
                library,
                |tuned, memory, pass| {
                    if !(has_progress_hook() || tuned.is_traced()) {
                        self.open_shortcut(form, call.collective, comm, None);
                    }
                    let made = match is_persistent {
                        true => {
                            with_stack(|| tuned.persist_abi(call, memory, |it| pass.on(it.into())))?
                                .map(|(call, request)| persistent::keep(call, request))
                        }
                        false => tuned.start_abi(call, memory, |it| pass.on(it.into()))?,
                    };
                    made.into_iter().for_each(|made| *request = made);
                    Ok(())
                },
            )
        }
    }

    /// Has `make` make a call on its communicator, if that is served, and counts it.
    #[inline(always)]
    unsafe fn serve<L: Fn() -> c_int>(
        &self,
        form: Form,
        comm: MPI_Comm,
        call: impl Fn() -> AbiCall,
        is_attended: impl Fn(usize) -> bool,
        library: L,
        make: impl FnOnce(&Communicator, Memory, &mut Pass<L>) -> collsel::Result<()>,
    ) -> c_int {
        let started = self.summary.as_ref().and_then(Summary::start);
        let (collective, mut pass) = (call().collective, Pass { library, code: 0, why: None });
        let all = self.communicators.as_ref().map_err(|why| *why);
        // SAFETY: the arguments are those of a program's call.
        unsafe {
            match all.and_then(
                #[inline(always)]
                |all| all.serving(comm, collective, is_attended),
            ) {
                Ok((tuned, memory)) => {
                    if let Err(error) = make(tuned, memory, &mut pass) {
                        pass.code = raise(comm, &error);
                    } else if form == Form::Blocking
                        && matches!(pass.why, Some(Passed::Chosen))
                        && pass.code == 0
                    {
                        self.open_shortcut_by_size(tuned, collective, comm);
                    }
                }
                Err(why) => {
                    if !matches!(why, Passed::Invalid | Passed::Freed | Passed::NotSetUp) {
                        self.open_shortcut(form, collective, comm, None);
                    }
                    pass.on(why);
                }
            }
            if let (Some(summary), Some(started)) = (&self.summary, started) {
                summary.record(
                    (form, &call()),
                    comm,
                    pass.why.map(|why| (why, pass.code)),
                    started,
                );
            }
        }
        pass.code
    }

    fn open_shortcut(
        &self,
        form: Form,
        collective: Collective,
        comm: MPI_Comm,
        first_own_bytes: Option<usize>,
    ) {
        if !self.summary.as_ref().is_some_and(Summary::counts_calls) {
            shortcut::open(form, collective, comm, first_own_bytes);
        }
    }

    /// Not where ranks count their calls together: beside a GPU, and where blocks vary.
    #[inline(never)]
    fn open_shortcut_by_size(&self, tuned: &Communicator, collective: Collective, comm: MPI_Comm) {
        if !collective.varies() && self.communicators.as_ref().is_ok_and(|it| !it.watches_gpus) {
            self.open_shortcut(Form::Blocking, collective, comm, tuned.first_own_bytes(collective));
        }
    }
}

/// The way to the library for one call, and what came of taking it.
struct Pass<L> {
    library: L,
    code: c_int,
    why: Option<Passed>,
}

impl<L: Fn() -> c_int> Pass<L> {
    #[inline(always)]
    fn on(&mut self, why: Passed) {
        (self.code, self.why) = ((self.library)(), Some(why));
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
