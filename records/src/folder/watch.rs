//! Keeps on disk which candidate is running, and ends the job if one hangs.
//!
//! A call that hangs cannot be cancelled, least of all the MPI library's. So the job ends, and the
//! next launch learns from the folder whom to leave out.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use collsel_algorithms::Shape;
use collsel_profiles::OutputKind;

use super::incidents::{Cause, INCIDENTS, Incident};
use crate::{Cell, TimedCandidate};

/// One line of tab-separated fields, which is empty between candidates.
pub(super) const RUNNING: &str = "running";

/// The watchdog shares rank 0's core, so it wakes seldom.
const MAX_NAP: Duration = Duration::from_secs(1);

/// How long one call may take, and what is done when one takes longer.
#[derive(Clone, Copy, Debug)]
pub struct Timeout {
    /// The time.
    pub limit: Duration,
    /// Ends the process. It runs on a thread of its own, which must not call MPI.
    pub give_up: fn(&Incident) -> !,
}

/// Knows which candidate is running.
pub struct Watch(Arc<Shared>);

/// A candidate's turn.
pub struct Watched<'a>(&'a Shared);

struct Shared {
    folder: PathBuf,
    file: File,
    launch: String,
    running: Mutex<Option<Incident>>,
    calls: AtomicU64,
}

impl Watch {
    /// Lines are written over each other. The latest is whole, but for a first byte that may have
    /// become the empty line.
    pub(super) const OUTPUT: OutputKind =
        OutputKind::new("tune's note of the running candidate", |text| {
            let latest = text.trim_start().lines().next().unwrap_or_default();
            latest.split('\t').skip(6).eq(["died"])
        });

    /// Records the candidate that an earlier job died with, if any.
    pub(super) fn recover(folder: &Path) -> io::Result<()> {
        let path = folder.join(RUNNING);
        let last = std::fs::read_to_string(&path).unwrap_or_default();
        let fields = last.lines().next().unwrap_or_default().split('\t');
        let Some(incident) = Incident::parse(&Vec::from_iter(fields)) else { return Ok(()) };
        incident.append_to(&folder.join(INCIDENTS))?;
        std::fs::remove_file(path)
    }

    /// Starts the watchdog.
    pub(super) fn start(folder: &Path, launch: &str, timeout: Timeout) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            folder: folder.into(),
            file: File::create(folder.join(RUNNING))?,
            launch: launch.into(),
            running: Mutex::default(),
            calls: AtomicU64::new(0),
        });
        let watched = Arc::downgrade(&shared);
        std::thread::Builder::new().spawn(move || watchdog(&watched, timeout))?;
        Ok(Self(shared))
    }

    /// Notes that `candidate` runs, until the result is dropped.
    pub fn begin(&self, shape: Shape, cell: Cell, candidate: &TimedCandidate) -> Watched<'_> {
        let (algorithm, launch) = (candidate.name(), self.0.launch.clone());
        self.0.set(Some(Incident { shape, cell, algorithm, launch, cause: Cause::Died }));
        self.beat();
        Watched(&self.0)
    }

    /// Notes that another call starts.
    #[inline]
    pub fn beat(&self) {
        self.0.calls.store(self.0.calls.load(Relaxed) + 1, Relaxed);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // If it stays, it says that nothing runs.
        std::fs::remove_file(self.0.folder.join(RUNNING)).ok();
    }
}

impl Drop for Watched<'_> {
    fn drop(&mut self) {
        self.0.set(None);
    }
}

impl Shared {
    fn set(&self, running: Option<Incident>) -> Option<Incident> {
        let line =
            running.as_ref().map(|incident| incident.fields().join("\t")).unwrap_or_default();
        // A full disk shows in the measurements, where the error can be returned.
        self.file.write_all_at((line + "\n").as_bytes(), 0).ok();
        let mut held = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut held, running)
    }
}

fn watchdog(watched: &Weak<Shared>, Timeout { limit, give_up }: Timeout) {
    let (mut calls, mut since) = (0, Instant::now());
    while let Some(shared) = watched.upgrade() {
        let is_idle = shared.running.lock().unwrap_or_else(PoisonError::into_inner).is_none();
        if is_idle || shared.calls.load(Relaxed) != calls {
            (calls, since) = (shared.calls.load(Relaxed), Instant::now());
        } else if since.elapsed() >= limit
            && let Some(incident) = shared.set(None)
        {
            let incident = Incident { cause: Cause::Hung, ..incident };
            // The message that follows names the candidate too.
            incident.append_to(&shared.folder.join(INCIDENTS)).ok();
            give_up(&incident);
        }
        drop(shared);
        std::thread::sleep((limit / 4).min(MAX_NAP));
    }
}
