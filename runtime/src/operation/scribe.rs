//! A thread that keeps a file up to date, so that a job that is killed leaves one.
//!
//! A signal handler could do so only by displacing the program's own, and not for SIGKILL.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use collsel_system::{locked, say};

use crate::threads::spawn_without_signals;

/// The naps double from the first to the longest.
const FIRST_NAP: Duration = Duration::from_millis(50);
const LONGEST_NAP: Duration = Duration::from_secs(1);

/// Writes what is new, and is told whether this is the last time.
type Update = Arc<Mutex<dyn FnMut(bool) + Send>>;

/// It never calls MPI. When dropped, it writes what is left.
pub struct Scribe {
    update: Update,
    /// The thread, and a sender whose drop ends it.
    thread: Option<(JoinHandle<()>, Sender<()>)>,
}

impl Scribe {
    pub fn start(name: &str, update: impl FnMut(bool) + Send + 'static) -> Self {
        let ((sender, receiver), update) = (mpsc::channel(), Arc::new(Mutex::new(update)));
        let shared = Arc::clone(&update);
        let spawned = spawn_without_signals(name, move || {
            let (mut nap, mut has_ended) = (FIRST_NAP, false);
            while !has_ended {
                has_ended = receiver.recv_timeout(nap) != Err(RecvTimeoutError::Timeout);
                locked(&shared)(has_ended);
                nap = LONGEST_NAP.min(2 * nap);
            }
        });
        let warn = |error| {
            say(format_args!(
                "warning: cannot start the thread {name} ({error}), so its file is written only when the job ends"
            ))
        };
        Self { update, thread: spawned.map_err(warn).ok().map(|thread| (thread, sender)) }
    }
}

impl Drop for Scribe {
    fn drop(&mut self) {
        let Some((thread, sender)) = self.thread.take() else {
            return self.update.lock().into_iter().for_each(|mut update| update(true));
        };
        drop(sender);
        // A panic of the thread has been printed, and is no reason to end the job.
        let _ = thread.join();
    }
}
