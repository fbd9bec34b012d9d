//! The thread that keeps the trace's file up to date, so that a job that is killed leaves one.
//!
//! A signal handler could do so only by displacing the program's own, and not for SIGKILL.

use std::io;
use std::mem::MaybeUninit;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{Calls, Row, Totals, TraceFile, locked};

/// The naps double from the first to the longest.
const FIRST_NAP: Duration = Duration::from_millis(50);
const LONGEST_NAP: Duration = Duration::from_secs(1);

/// It never calls MPI. When dropped, it writes what is left.
pub struct Scribe {
    file: Arc<Mutex<TraceFile>>,
    calls: Calls,
    /// The thread, and a sender whose drop ends it.
    thread: Option<(JoinHandle<()>, Sender<()>)>,
}

impl Scribe {
    pub fn start(file: Arc<Mutex<TraceFile>>, calls: Calls) -> Self {
        let (sender, receiver) = mpsc::channel();
        let shared = (Arc::clone(&file), calls.clone());
        let spawned = spawn_without_signals(move || {
            let (mut nap, mut has_ended) = (FIRST_NAP, false);
            while !has_ended {
                has_ended = receiver.recv_timeout(nap) != Err(RecvTimeoutError::Timeout);
                update(&shared.0, &shared.1, has_ended);
                nap = LONGEST_NAP.min(2 * nap);
            }
        });
        let warn = |error| {
            let consequence = "so the trace is written only when the job ends";
            locked(&file).warn(format!("cannot start a thread ({error}), {consequence}"));
        };
        let thread = spawned.map_err(warn).ok().map(|thread| (thread, sender));
        Self { file, calls, thread }
    }

    /// Writes the file for the last time, with the `others`' calls.
    pub fn finish(self, others: impl Iterator<Item = (Row, Totals)>) {
        locked(&self.file).add(others);
    }
}

impl Drop for Scribe {
    fn drop(&mut self) {
        let Some((thread, sender)) = self.thread.take() else {
            return update(&self.file, &self.calls, true);
        };
        drop(sender);
        // A panic of the thread has been printed, and is no reason to end the job.
        let _ = thread.join();
    }
}

fn update(file: &Mutex<TraceFile>, calls: &Calls, has_ended: bool) {
    let (rows, mut file) = (calls.take(), locked(file));
    if !rows.is_empty() {
        file.add(rows);
    }
    file.update(has_ended);
}

/// The thread takes none of the program's signals, and the SIGPIPE or SIGXFSZ that its own writes
/// may raise never arrives.
fn spawn_without_signals(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    let (mut all, mut own) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: the first call fills `all`, and the second reads it and fills `own`.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), own.as_mut_ptr());
    }
    let spawned = thread::Builder::new().name("collsel-trace".into()).spawn(work);
    // SAFETY: `own` was filled above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, own.as_ptr(), std::ptr::null_mut()) };
    spawned
}
