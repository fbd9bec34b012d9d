//! What the communicators of one MPI communicator share, and how they wait and finish.

mod lock;
mod polls;

use std::sync::Arc;

use collsel_profiles::{Parameters, Stack};

pub use lock::{Callers, Guard, Lock};
pub use polls::{Poller, Polls};

use crate::Machine;
use crate::engine::{Backoff, Engine, Patience, Pause};
use crate::network::mpi::Admission;

/// The engine, and everything that was settled at set-up.
pub struct Runtime {
    pub lock: Lock,
    pub polls: Polls,
    pub patience: Patience,
    /// Present over MPI.
    pub admission: Option<Admission>,
    /// Whether some rank declared nonblocking calls or threads, so that no call may block in MPI.
    pub nonblocking: bool,
    pub threads: bool,
    /// Whether calls are timed for the trace, which only jobs feed.
    pub traces: bool,
    pub parameters: Parameters,
    pub stack: Stack,
    pub machine: Machine,
}

impl Runtime {
    /// The engine, for callers that cannot return an error.
    pub fn engine(&self) -> Guard<'_> {
        self.lock.acquire().unwrap_or_else(|error| {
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
        engine.resources.wires.activity += u64::from(moved);
        if ready(&engine) {
            return true;
        }
        engine.resources.wires.network.progress();
        drop(engine);
        if !moved && self.patience.is_contended {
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
            let moved = engine.sweep();
            if ready(&engine) {
                return;
            }
            let open_ended = self.threads || !self.polls.is_empty();
            let wires = &mut engine.resources.wires;
            let pause = backoff.next(moved, &self.patience, wires, open_ended);
            drop(engine);
            // The lock is not fair, so a thread that spun on it would keep the others out.
            if self.threads && pause == Pause::Spin { Pause::Yield } else { pause }.take();
        }
    }

    fn run_polls(&self) {
        /// Ends the job if a poll function panics, before the waiting call's buffers are freed.
        struct AbortOnPanic<'a>(&'a Runtime);
        impl Drop for AbortOnPanic<'_> {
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

/// Shared by a runtime's communicators. When the last of them goes, the rank leaves.
pub struct Membership(pub Arc<Runtime>);

impl Drop for Membership {
    fn drop(&mut self) {
        let runtime = &self.0;
        if !runtime.engine().resources.wires.network.is_open() || std::thread::panicking() {
            return;
        }
        // Once its calls are done, no rank reads this one's private memory. What it has put in
        // shared memory stays for as long as any rank maps it, so the barrier is not needed for
        // safety: it only keeps early ranks from competing with late ones' last calls.
        runtime.wait(Engine::is_idle);
        let resources = &mut runtime.engine().resources;
        resources.wires.shm.take().iter().for_each(|shm| shm.leave());
        let network = &mut *resources.wires.network;
        if let Some(trace) = resources.trace.take() {
            trace.finish(network);
        }
        if runtime.parameters.teardown_barrier {
            network.least(0);
        }
        network.close();
    }
}
