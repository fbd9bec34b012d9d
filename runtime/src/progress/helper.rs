//! The progress thread, which moves calls while the program computes.

use std::io;
use std::os::unix::thread::JoinHandleExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

use collsel_system::locked;

use crate::threads::spawn_without_signals;

/// While the program moves the calls itself, the thread looks in this many times less often.
const TAKEN_PAUSES: u32 = 8;

/// Waking takes time from the program, so a long wait has longer pauses: this share of it, up to a limit.
const PAUSE_DIVISOR: u32 = 8;
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// What came of one of its turns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// It has nothing to do until it is woken.
    Idle,
    /// Another thread has the engine.
    Taken,
    Waiting,
    Moved,
}

/// A thread that sleeps while it has nothing to do. Dropping this ends it.
pub struct Helper {
    /// Whether it may move every call, and not only those that stay on the node.
    pub may_call_mpi: bool,
    shared: Arc<Shared>,
    thread: Thread,
    handle: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct Shared {
    turn: OnceLock<Box<dyn Fn() -> Turn + Send + Sync>>,
    is_ending: AtomicBool,
}

impl Helper {
    /// Starts one on `cpu`, or else beside this thread, where it pauses so that the program can run.
    pub fn start(cpu: Option<usize>, pause: Duration, may_call_mpi: bool) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let own = shared.clone();
        let handle = spawn_without_signals("collsel-moves", move || own.run(cpu.is_none(), pause))?;
        let (id, thread) = (handle.as_pthread_t(), handle.thread().clone());
        let helper = Self { may_call_mpi, shared, thread, handle: Some(handle).into() };
        let Some(cpu) = cpu else { return Ok(helper) };
        let mut mask = vec![0_u64; cpu / 64 + 1];
        mask[cpu / 64] = 1 << (cpu % 64);
        // SAFETY: the thread has not been joined, and the mask has this length.
        match unsafe { libc::pthread_setaffinity_np(id, size_of_val(&*mask), mask.as_ptr().cast()) }
        {
            0 => Ok(helper),
            _ => Err(io::Error::other(format!(
                "this process may not use CPU {cpu} of progress_cpus"
            ))),
        }
    }

    /// Gives it its work.
    pub fn employ(&self, turn: impl Fn() -> Turn + Send + Sync + 'static) {
        self.shared.turn.get_or_init(|| Box::new(turn));
    }

    /// What wakes it.
    pub fn thread(&self) -> Thread {
        self.thread.clone()
    }

    /// Returns once it has ended.
    pub fn stop(&self) {
        self.shared.is_ending.store(true, Relaxed);
        self.thread.unpark();
        // A panic of the thread has ended the job.
        let is_another = |handle: &JoinHandle<()>| handle.thread().id() != thread::current().id();
        locked(&self.handle).take().filter(is_another).map(JoinHandle::join);
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn run(&self, shares_cpu: bool, pause: Duration) {
        let mut waiting_since = None;
        while !self.is_ending.load(Relaxed) {
            let turn = self.turn.get().map_or(Turn::Idle, |turn| turn());
            waiting_since =
                (turn == Turn::Waiting).then(|| waiting_since.unwrap_or_else(Instant::now));
            let waited = waiting_since.map_or(Duration::ZERO, |it| it.elapsed());
            match turn {
                Turn::Idle => thread::park(),
                Turn::Taken => thread::sleep(TAKEN_PAUSES * pause),
                Turn::Moved if shares_cpu => {}
                _ if shares_cpu => {
                    thread::sleep(pause.max(LONGEST_PAUSE.min(waited / PAUSE_DIVISOR)))
                }
                // The lock is not fair, so this lets the program have it.
                _ => thread::yield_now(),
            }
        }
    }
}
