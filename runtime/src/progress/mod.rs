//! Everything that a rank has in flight, and how it waits for it.

mod contexts;
mod engine;
mod lock;
mod policy;
mod polls;

pub use contexts::{Contexts, Seniority};
pub use engine::{Engine, Job, JobId, Resources};
pub use lock::{Callers, Guard};
pub use policy::WaitPolicy;
pub use polls::Poller;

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
    threads: bool,
}

impl<C> Driver<C> {
    pub fn new(engine: Engine, kept: C, callers: Callers, policy: WaitPolicy) -> Self {
        let threads = callers == Callers::Concurrent;
        Self { lock: Lock::new(engine, kept, callers), polls: Polls::default(), policy, threads }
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
            let is_shared = self.threads || !self.polls.is_empty();
            let Some(pause) = self.drive(&mut engine, &mut backoff, turn, |_| is_shared) else {
                return;
            };
            drop(engine);
            // The lock is not fair, so a thread that spun on it would keep the others out.
            if self.threads && pause == Pause::Spin { Pause::Yield } else { pause }.take();
        }
    }

    /// Gives a call that has the engine to itself `turn`s, and says whether it is done. With threads
    /// it stops when it has to wait for long, since that may be for what another thread has to do.
    #[inline(always)]
    pub fn wait_alone(
        &self,
        engine: &mut Engine,
        turn: impl FnMut(&mut Engine) -> Progress,
    ) -> bool {
        self.drive(engine, &mut Backoff::default(), turn, |pause| {
            self.threads && pause != Pause::Spin
        })
        .is_none()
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
