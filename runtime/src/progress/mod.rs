//! Everything that a rank has in flight, and how it waits for it.

mod contexts;
mod engine;
mod helper;
mod lock;
mod policy;
mod polls;

pub use contexts::{Contexts, Seniority};
pub use engine::{Engine, Job, JobId, Resources};
pub use helper::{Helper, Turn};
pub use lock::{Callers, Guard};
pub use policy::WaitPolicy;
pub use polls::Poller;

use std::task::Waker;

use crate::Result;
use crate::transport::Progress;
use lock::Lock;
use policy::{Backoff, Pause};
use polls::Polls;

/// Drives an engine. `C` is what the caller keeps under the same lock.
pub struct Driver<C> {
    lock: Lock<C>,
    pub polls: Polls,
    pub policy: WaitPolicy,
    pub helper: Option<Helper>,
    threads: bool,
}

impl<C> Driver<C> {
    pub fn new(
        mut engine: Engine,
        kept: C,
        callers: Callers,
        policy: WaitPolicy,
        helper: Option<Helper>,
    ) -> Self {
        engine.helper = helper.as_ref().map(Helper::thread);
        let (lock, threads) = (Lock::new(engine, kept, callers), callers == Callers::Concurrent);
        Self { lock, polls: Polls::default(), policy, helper, threads }
    }

    /// A turn of the progress thread.
    pub fn help(&self) -> Turn {
        let may_call_mpi = self.helper.as_ref().is_some_and(|it| it.may_call_mpi);
        let Some(mut engine) = self.try_acquire() else { return Turn::Taken };
        let moved = !engine.is_idle() && engine.sweep_some(may_call_mpi);
        engine.resources.transports.activity += u64::from(moved);
        // A job may need another to move, so a task polls while there is any that this thread cannot.
        let [has_work, can_do_all] = engine.can_move(may_call_mpi);
        let mut wakers = std::mem::take(&mut engine.wakers);
        let woken = Vec::from_iter(wakers.extract_if(.., |it| !can_do_all || engine.is_done(it.0)));
        engine.wakers = wakers;
        drop(engine);
        woken.into_iter().for_each(|(_, waker)| waker.wake());
        match (has_work, moved) {
            (false, _) => Turn::Idle,
            (true, false) => Turn::Waiting,
            (true, true) => Turn::Moved,
        }
    }

    /// Has `waker` woken when `job` is done; or at once, if only polling can get it done.
    pub fn wake_after(&self, job: JobId, waker: &Waker) {
        let Some(helper) = self.helper.as_ref().filter(|_| self.polls.is_empty()) else {
            return waker.wake_by_ref();
        };
        let mut engine = self.engine();
        if engine.can_move(helper.may_call_mpi) != [true; 2] {
            drop(engine);
            return waker.wake_by_ref();
        }
        engine.wakers.retain(|it| it.0 != job);
        engine.wakers.push((job, waker.clone()));
        helper.thread().unpark();
    }

    /// The engine, unless this thread may not use it.
    #[inline(always)]
    pub fn acquire(&self) -> Result<Guard<'_, C>> {
        self.lock.acquire()
    }

    /// The engine, if this thread can have it now.
    #[inline]
    pub fn try_acquire(&self) -> Option<Guard<'_, C>> {
        self.lock.try_acquire()
    }

    /// The engine, for callers that cannot return an error.
    pub fn engine(&self) -> Guard<'_, C> {
        self.acquire().unwrap_or_else(|error| {
            // Unwinding would free buffers that the owning thread may be using.
            collsel_system::say(error);
            std::process::abort()
        })
    }

    /// Gives everything in flight a turn, and then asks `ready`.
    pub fn test(&self, ready: impl FnOnce(&Engine) -> bool) -> bool {
        self.run_polls();
        let mut engine = self.engine();
        let moved = engine.sweep();
        engine.resources.transports.activity += u64::from(moved);
        if ready(&engine) {
            return true;
        }
        engine.resources.transports.network.progress();
        drop(engine);
        if !moved && self.policy.is_contended {
            std::thread::yield_now();
        }
        false
    }

    /// Moves everything in flight until `ready`. If this thread is panicking, it ends the job.
    pub fn wait(&self, mut ready: impl FnMut(&Engine) -> bool) {
        if std::thread::panicking() {
            return drop(self.engine());
        }
        let mut backoff = Backoff::default();
        loop {
            self.run_polls();
            let mut engine = self.engine();
            let turn = |engine: &mut Engine| match (engine.sweep(), ready(engine)) {
                (_, true) => Progress::Done,
                (true, _) => Progress::Moved,
                _ => Progress::Idle,
            };
            let lets_go = |pause| !self.polls.is_empty() || self.makes_way(pause);
            let Some(pause) = self.drive(&mut engine, &mut backoff, turn, lets_go) else {
                return;
            };
            drop(engine);
            // The lock is not fair, so a thread that spun on it would keep the others out. To yield for
            // no one may lose the core for a whole time slice, to a thread that spins inside MPI.
            if pause == Pause::Spin && self.lock.is_wanted() { Pause::Yield } else { pause }.take();
        }
    }

    /// Gives a call that has the engine to itself `turn`s, and says whether it is done. It stops if it
    /// has to make way.
    #[inline(always)]
    pub fn wait_alone(
        &self,
        engine: &mut Engine,
        turn: impl FnMut(&mut Engine) -> Progress,
    ) -> bool {
        self.drive(engine, &mut Backoff::default(), turn, |pause| self.makes_way(pause)).is_none()
    }

    /// Whether a wait gives up the engine, since it may be for what another thread has to do.
    #[inline(always)]
    fn makes_way(&self, pause: Pause) -> bool {
        self.threads && (pause != Pause::Spin || self.lock.is_wanted())
    }

    /// The wait loop. It runs until a turn is done, or else gives the pause for which it `lets_go`.
    #[inline(always)]
    fn drive(
        &self,
        engine: &mut Engine,
        backoff: &mut Backoff,
        mut turn: impl FnMut(&mut Engine) -> Progress,
        lets_go: impl Fn(Pause) -> bool,
    ) -> Option<Pause> {
        loop {
            let moved = match turn(engine) {
                Progress::Done => return None,
                progress => progress == Progress::Moved,
            };
            let open_ended = self.threads || !self.polls.is_empty();
            match backoff.next(moved, &self.policy, &mut engine.resources.transports, open_ended) {
                pause if lets_go(pause) => return Some(pause),
                pause => pause.take(),
            }
        }
    }

    fn run_polls(&self) {
        /// Ends the job if a poll function panics, before the waiting call's buffers are freed.
        struct AbortOnPanic<'a, C>(&'a Driver<C>);
        impl<C> Drop for AbortOnPanic<'_, C> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    drop(self.0.engine());
                }
            }
        }

        let _guard = AbortOnPanic(self);
        self.polls.run();
    }
}
