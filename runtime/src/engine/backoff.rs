//! How a rank waits: it spins, then polls MPI and yields, then sleeps.

use std::time::{Duration, Instant};

use collsel_profiles::Parameters;

use super::Wires;
use crate::network::Stall;

/// While spinning, the clock is read once in this many sweeps.
const SWEEPS_PER_CLOCK_READ: u32 = 128;
/// A sleep lasts this share of the wait so far, so that waking late costs little.
const SLEEP_DIVISOR: u32 = 64;
/// A long message of the program's own moves only a little with each poll of MPI.
const POLLS_PER_SLEEP: usize = 32;
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

/// How long each way of waiting lasts.
#[derive(Clone, Copy)]
pub struct Patience {
    spin: Duration,
    until_sleep: Duration,
}

impl Patience {
    /// Where cores are `contended`, spinning would only hold up whoever is waited for.
    pub fn new(parameters: &Parameters, contended: bool) -> Self {
        let spin = Duration::from_micros(if contended { 0 } else { parameters.spin_us as u64 });
        Self { spin, until_sleep: spin + Duration::from_micros(parameters.yield_us as u64) }
    }

    #[inline]
    pub fn spins(&self) -> bool {
        !self.spin.is_zero()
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
        patience: &Patience,
        wires: &mut Wires,
        open_ended: bool,
    ) -> Pause {
        if moved {
            *self = Self::default();
            wires.activity += 1;
            return Pause::Spin;
        }
        self.idle_sweeps += 1;
        if self.idle_sweeps < SWEEPS_PER_CLOCK_READ && patience.spins() {
            return Pause::Spin;
        }
        self.by_the_clock(patience, wires, open_ended)
    }

    #[cold]
    fn by_the_clock(&mut self, patience: &Patience, wires: &mut Wires, open_ended: bool) -> Pause {
        let pause =
            patience.pause_after(self.idle_since.get_or_insert_with(Instant::now).elapsed());
        if pause == Pause::Spin {
            self.idle_sweeps = 0;
            return pause;
        }
        self.idle_sweeps = SWEEPS_PER_CLOCK_READ;
        wires.network.progress();
        if pause != Pause::Yield {
            (0..POLLS_PER_SLEEP).for_each(|_| wires.network.progress());
            wires.shm.iter_mut().for_each(|shm| shm.note_stall());
            wires.network.stalled(Stall { activity: wires.activity, open_ended });
        }
        if wires.network.needs_polling() { Pause::Yield } else { pause }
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
            Patience::new(&parameters, contended).pause_after(Duration::from_micros(us))
        };
        assert_eq!(
            [after(9, false), after(10, false), after(0, true)],
            [Pause::Spin, Pause::Yield, Pause::Yield]
        );
        assert_eq!(after(640, false), Pause::Sleep(Duration::from_micros(10)));
        assert_eq!(after(9_000_000, false), Pause::Sleep(LONGEST_SLEEP));
    }
}
