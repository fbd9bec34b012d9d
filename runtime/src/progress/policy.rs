//! How a rank waits: it spins, then yields, and polls MPI all the while. It sleeps only if told to,
//! since a one-sided operation that is aimed at it may move only while it polls.

use std::time::{Duration, Instant};

use collsel_profiles::Parameters;

use crate::transport::{Stall, Transports};

/// They take a few microseconds.
const LOOKS: usize = 4096;
/// While spinning, the clock is read once in this many sweeps.
const SWEEPS_PER_CLOCK_READ: u32 = 128;
/// A sleep lasts this share of the wait so far, so that waking late costs little.
const SLEEP_DIVISOR: u32 = 64;
/// What the program has in flight moves only a little with each poll of MPI, and giving up the core
/// takes as long as many polls.
const POLLS_PER_PAUSE: usize = 32;
const LONGEST_SLEEP: Duration = Duration::from_millis(1);
/// A wait this long checks that it can still end.
const STALL: Duration = Duration::from_millis(10);

/// How long each way of waiting lasts.
#[derive(Clone, Copy)]
pub struct WaitPolicy {
    /// Whether others need this rank's core, so that spinning would only hold them up.
    pub is_contended: bool,
    /// How often a plan's first instructions look for a message before it waits.
    pub looks: usize,
    spin: Duration,
    until_sleep: Duration,
}

impl WaitPolicy {
    /// Ranks that are threads have no MPI to keep moving, and sleep once they have stalled.
    pub fn new(parameters: &Parameters, is_contended: bool, has_mpi: bool) -> Self {
        let spin = Duration::from_micros(if is_contended { 0 } else { parameters.spin_us as u64 });
        let yielding = Duration::from_micros(parameters.yield_us as u64);
        Self {
            is_contended,
            looks: if spin.is_zero() { 0 } else { LOOKS },
            spin,
            until_sleep: spin + if has_mpi { yielding } else { yielding.min(STALL) },
        }
    }

    #[inline]
    fn spins(&self) -> bool {
        self.looks > 0
    }

    fn pause_after(&self, waited: Duration) -> Pause {
        if waited < self.spin {
            Pause::Spin
        } else if waited < self.until_sleep {
            Pause::Yield
        } else {
            Pause::Sleep((waited / SLEEP_DIVISOR).min(LONGEST_SLEEP))
        }
    }
}

/// The state of one wait.
#[derive(Default)]
pub struct Backoff {
    idle_sweeps: u32,
    idle_since: Option<Instant>,
}

/// What to do before the next sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Pause {
    Spin,
    Yield,
    Sleep(Duration),
}

impl Backoff {
    /// The pause after a sweep in which something `moved`, or nothing did.
    #[inline]
    pub fn next(
        &mut self,
        moved: bool,
        policy: &WaitPolicy,
        transports: &mut Transports,
        open_ended: bool,
    ) -> Pause {
        if moved {
            *self = Self::default();
            transports.activity += 1;
            return Pause::Spin;
        }
        self.idle_sweeps += 1;
        if self.idle_sweeps < SWEEPS_PER_CLOCK_READ && policy.spins() {
            return Pause::Spin;
        }
        self.by_the_clock(policy, transports, open_ended)
    }

    #[cold]
    fn by_the_clock(
        &mut self,
        policy: &WaitPolicy,
        transports: &mut Transports,
        open_ended: bool,
    ) -> Pause {
        let waited = self.idle_since.get_or_insert_with(Instant::now).elapsed();
        let pause = policy.pause_after(waited);
        let polls = match pause {
            Pause::Spin => 1,
            // There the library's poll may yield too.
            Pause::Yield if policy.is_contended => 1,
            _ => POLLS_PER_PAUSE,
        };
        (0..polls).for_each(|_| transports.network.progress());
        self.idle_sweeps = if pause == Pause::Spin { 0 } else { SWEEPS_PER_CLOCK_READ };
        if matches!(pause, Pause::Sleep(_)) || waited >= STALL {
            transports.shm.iter_mut().for_each(|shm| shm.note_stall());
            transports.network.stalled(Stall { activity: transports.activity, open_ended });
        }
        if matches!(pause, Pause::Sleep(_))
            && (transports.native_calls > 0 || transports.network.needs_polling())
        {
            Pause::Yield
        } else {
            pause
        }
    }
}

impl Pause {
    #[inline]
    pub fn take(self) {
        match self {
            Self::Spin => {}
            Self::Yield => std::thread::yield_now(),
            Self::Sleep(duration) => std::thread::sleep(duration),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_spins_then_yields_then_sleeps() {
        let mut parameters = Parameters::default();
        (parameters.spin_us, parameters.yield_us) = (10, 630);
        let after = |us, contended| {
            WaitPolicy::new(&parameters, contended, true).pause_after(Duration::from_micros(us))
        };
        assert_eq!(
            [after(9, false), after(10, false), after(0, true)],
            [Pause::Spin, Pause::Yield, Pause::Yield]
        );
        assert_eq!(after(640, false), Pause::Sleep(Duration::from_micros(10)));
        assert_eq!(after(9_000_000, false), Pause::Sleep(LONGEST_SLEEP));
    }

    #[test]
    fn by_default_only_a_rank_without_mpi_sleeps() {
        let pause = |has_mpi| {
            WaitPolicy::new(&Parameters::default(), false, has_mpi)
                .pause_after(Duration::from_secs(1 << 30))
        };
        assert_eq!([pause(true), pause(false)], [Pause::Yield, Pause::Sleep(LONGEST_SLEEP)]);
    }
}
