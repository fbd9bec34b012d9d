//! Nonblocking and persistent calls, whose requests are the library's own.
//!
//! MPI demands that such a call moves on wherever the program waits. So the library is given a
//! [hook](crate::pmpi::hook), which sweeps the engine and ends the requests of what is done.

use std::ffi::c_int;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard};

use collsel_algorithms::Form;
use collsel_system::locked;
use mpi::ffi::MPI_Request;

use super::operation::AbiOperation;
use super::{AbiCall, Memory, Reason};
use crate::Result;
use crate::operation::{Endpoint, Runtime};
use crate::pmpi::Hold;
use crate::pmpi::hook::{self, Hook};
use crate::pmpi::requests::{COPY_TAGS, Ending};
use crate::progress::JobId;

/// The hook stays for this many idle turns, so that the next call need not attach it again.
const LINGERING_TURNS: u32 = 256;
/// The most sweeps in one turn, so that the library's own messages get theirs.
const SWEEPS: usize = 16;

static FLIGHTS: Mutex<Flights> =
    Mutex::new(Flights { active: Vec::new(), free_tags: Vec::new(), next_tag: COPY_TAGS.end });
/// Whether any are active. It spares an idle turn the lock.
static IS_BUSY: AtomicBool = AtomicBool::new(false);
/// Changes only under the lock.
static IS_ATTACHED: AtomicBool = AtomicBool::new(false);
/// Whether the library has stopped calling hooks.
static IS_HOOK_GONE: AtomicBool = AtomicBool::new(false);
static IDLE_TURNS: AtomicU32 = AtomicU32::new(0);

struct Flights {
    active: Vec<Flight>,
    /// For the requests of nonblocking calls: those that have been used, and the first that has not.
    free_tags: Vec<c_int>,
    next_tag: c_int,
}

/// A call whose request is active.
struct Flight {
    runtime: Arc<Runtime>,
    job: JobId,
    operation: Arc<Held>,
    ending: Ending,
    request: MPI_Request,
}

// SAFETY: the handles are passed to MPI only from threads that its level allows.
unsafe impl Send for Flight {}

struct Held(AbiOperation, #[expect(dead_code, reason = "it acts by being dropped")] Option<Hold>);

// SAFETY: as for a flight.
unsafe impl Send for Held {}
// SAFETY: as for a flight.
unsafe impl Sync for Held {}

/// A persistent collective. Ranks may start several in any order, so each has a context of its own.
pub struct PersistentCall {
    endpoint: Endpoint,
    operation: Arc<Held>,
}

/// The safety of these is that of [`AbiCall::run`], for as long as the request is active. Each gives
/// `None` once the `library` has made the call.
impl AbiCall {
    /// Starts the call, and gives its request.
    #[inline]
    pub(crate) unsafe fn start(
        &self,
        endpoint: &Endpoint,
        memory: Memory,
        library: impl FnOnce(Reason),
    ) -> Result<Option<MPI_Request>> {
        // SAFETY: see above.
        unsafe {
            let operation = match self.movable(endpoint, Form::Nonblocking, memory)? {
                Ok(operation) => operation,
                Err(passed_on) => {
                    self.pass_on(endpoint, Form::Nonblocking, passed_on, library);
                    return Ok(None);
                }
            };
            let alone = endpoint.runtime.alone();
            let Some(job) = launch(endpoint, &operation, Form::Nonblocking)? else {
                return Ok(Some(Ending { alone, tag: 0 }.request(true)));
            };
            let (hold, mut flights) = (operation.hold(), locked(&FLIGHTS));
            let ending = Ending { alone, tag: flights.take_tag() };
            let request = ending.request(false);
            follow(flights, endpoint, job, Arc::new(Held(operation, hold)), (ending, request));
            Ok(Some(request))
        }
    }

    /// Collective: the persistent call, and its request.
    pub(crate) unsafe fn persist(
        &self,
        endpoint: &Endpoint,
        memory: Memory,
        library: impl FnOnce(Reason),
    ) -> Result<Option<(PersistentCall, MPI_Request)>> {
        // SAFETY: see above.
        unsafe {
            let made = self.movable(endpoint, Form::Persistent, memory)?.and_then(|operation| {
                let context = endpoint.take_context().or(Err((Reason::NoContext, 0)))?;
                let (endpoint, hold) = (endpoint.duplicate().build(context), operation.hold());
                let call = PersistentCall { endpoint, operation: Arc::new(Held(operation, hold)) };
                let request = call.ending().persistent_request();
                Ok((call, request))
            });
            Ok(made.map_err(|it| self.pass_on(endpoint, Form::Persistent, it, library)).ok())
        }
    }

    #[inline]
    unsafe fn movable(
        &self,
        endpoint: &Endpoint,
        form: Form,
        memory: Memory,
    ) -> Result<Result<AbiOperation, (Reason, usize)>> {
        let has_hook = hook::is_offered() && !IS_HOOK_GONE.load(Relaxed);
        if !has_hook && endpoint.runtime.trace.is_none() {
            return Ok(Err((Reason::NoProgress, 0)));
        }
        // SAFETY: see above.
        Ok(unsafe { self.operation(endpoint, form, memory)? }.and_then(|operation| {
            let passed_on = (Reason::NoProgress, operation.prepared.size_bytes);
            has_hook.then_some(operation).ok_or(passed_on)
        }))
    }
}

impl PersistentCall {
    /// Starts a run.
    ///
    /// # Safety
    /// The library has just started its `request`, and the call's buffers are valid until it ends.
    pub unsafe fn start(&self, request: MPI_Request) -> Result<()> {
        let Self { endpoint, operation } = self;
        // SAFETY: the same contract.
        unsafe {
            match launch(endpoint, &operation.0, Form::Persistent)? {
                Some(job) => follow(
                    locked(&FLIGHTS),
                    endpoint,
                    job,
                    operation.clone(),
                    (self.ending(), request),
                ),
                None => self.ending().end(),
            }
        }
        Ok(())
    }

    fn ending(&self) -> Ending {
        Ending { alone: self.endpoint.runtime.alone(), tag: self.endpoint.context as c_int }
    }
}

impl Flights {
    fn take_tag(&mut self) -> c_int {
        self.free_tags.pop().unwrap_or_else(|| {
            self.next_tag += 1;
            self.next_tag - 1
        })
    }
}

/// Begins a run, and gives its job unless it is over already. The operands are valid until it is.
#[inline]
unsafe fn launch(
    endpoint: &Endpoint,
    operation: &AbiOperation,
    form: Form,
) -> Result<Option<JobId>> {
    // SAFETY: the same contract.
    unsafe {
        operation.begin();
        let (job, is_done) = endpoint.post(operation.prepared.clone(), operation.operands, form)?;
        is_done.then(|| operation.end());
        Ok((!is_done).then_some(job))
    }
}

/// Has the hook see `job` to its `ending`. The library offers one.
unsafe fn follow(
    mut flights: MutexGuard<Flights>,
    endpoint: &Endpoint,
    job: JobId,
    operation: Arc<Held>,
    (ending, request): (Ending, MPI_Request),
) {
    flights.active.push(Flight {
        runtime: endpoint.runtime.clone(),
        job,
        operation,
        ending,
        request,
    });
    IS_BUSY.store(true, Relaxed);
    let was_attached = IS_ATTACHED.load(Relaxed);
    IS_ATTACHED.store(true, Relaxed);
    drop(flights);
    if IS_HOOK_GONE.load(Relaxed) {
        complete_all();
    } else if !was_attached {
        // SAFETY: the same contract, and a hook starts no call.
        unsafe { hook::attach::<Flight>() };
    }
}

/// Whether `request` is that of a call that collsel is making.
pub fn is_in_flight(request: MPI_Request) -> bool {
    IS_BUSY.load(Relaxed) && locked(&FLIGHTS).active.iter().any(|it| it.request == request)
}

/// For the start of `MPI_Finalize`. MPICH drops its hooks before it runs the program's last callbacks,
/// so their nonblocking calls go to the library, and their persistent ones end as they start.
pub fn prepare_to_finalize() {
    if !hook::IS_FOR_EVER {
        IS_HOOK_GONE.store(true, Relaxed);
        complete_all();
    }
}

fn complete_all() {
    let first = || locked(&FLIGHTS).active.first().map(|it| (it.runtime.clone(), it.job));
    while let Some((runtime, job)) = first() {
        super::with_stack(|| runtime.driver.wait(|engine| engine.is_done(job)));
        advance();
    }
}

impl Hook for Flight {
    #[inline]
    fn turn() -> bool {
        if IS_BUSY.load(Relaxed) {
            advance();
            return true;
        }
        if hook::IS_FOR_EVER || IDLE_TURNS.fetch_add(1, SeqCst) < LINGERING_TURNS {
            return true;
        }
        FLIGHTS.try_lock().ok().is_none_or(|flights| {
            IS_ATTACHED.store(!flights.active.is_empty(), Relaxed);
            !flights.active.is_empty()
        })
    }
}

/// Moves every call in flight. It waits for no lock, since the library calls the hook from within
/// collsel's own calls too, and whoever holds an engine moves it.
#[inline(never)]
fn advance() {
    let Ok(mut flights) = FLIGHTS.try_lock() else { return };
    let mut done = smallvec::SmallVec::<[Flight; 2]>::new();
    let (mut next, mut holds_others_up) = (0, false);
    while let Some(runtime) = flights.active.get(next).map(|flight| flight.runtime.clone()) {
        let is_own = |flight: &Flight| Arc::ptr_eq(&flight.runtime, &runtime);
        if let Some(mut engine) = runtime.driver.try_acquire() {
            let goes_on = |_: &usize| engine.sweep() && !engine.is_idle();
            let sweeps = super::with_stack(|| (0..SWEEPS).take_while(goes_on).count());
            holds_others_up |= sweeps == 0 && runtime.driver.policy.is_contended;
            done.extend(
                flights.active.extract_if(next.., |it| is_own(it) && engine.is_done(it.job)),
            );
        }
        next += flights.active[next..].iter().take_while(|flight| is_own(flight)).count();
    }
    IS_BUSY.store(!flights.active.is_empty(), Relaxed);
    IDLE_TURNS.store(0, Relaxed);
    // Open MPI gives up a crowded core by itself, and MPICH does not.
    let yields = holds_others_up && done.is_empty() && !cfg!(open_mpi);
    // A tag is free only once its message has been sent.
    for Flight { operation, ending, .. } in done {
        // SAFETY: the job is done, and the program keeps the buffers until the request ends.
        unsafe {
            operation.0.end();
            // Another thread may finalise MPI as soon as it has.
            drop(operation);
            ending.end();
        }
        flights.free_tags.extend(Some(ending.tag).filter(|&tag| tag >= COPY_TAGS.end));
    }
    drop(flights);
    if yields {
        std::thread::yield_now();
    }
}
