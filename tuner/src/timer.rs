//! The one way to time anything, and how far the machine got in its way.

use std::fmt;
use std::time::Duration;

use crate::{Result, Samples, Visit};

/// A run is disturbed if it loses more than this share of its time, and more than a few time slices.
const ORDINARY_LOSS: f64 = 0.2;
const LEAST_LOSS: Duration = Duration::from_millis(250);

/// Something that can time collectives.
pub(crate) trait Timer {
    /// How long the run has lasted, set-up included.
    fn elapsed(&self) -> Duration;

    /// Lets time pass.
    fn rest(&mut self, duration: Duration);

    /// Whether the run was asked to end.
    fn is_stopped(&self) -> bool;

    /// Times a visit. A candidate's result is checked before it is first timed in a cell.
    fn visit(&mut self, visit: &Visit) -> Result<Samples>;
}

/// What a run has lost to other work on the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disturbance {
    visits: usize,
    set_aside: usize,
    spent: Duration,
    /// In visits that were set aside, and in waiting for a core during the others.
    lost: Duration,
}

impl Disturbance {
    /// Whether it is more than a shared machine's ordinary noise.
    pub fn is_serious(&self) -> bool {
        self.lost > self.spent.mul_f64(ORDINARY_LOSS).max(LEAST_LOSS)
    }

    /// Has `timer` make a visit, and counts it.
    pub(crate) fn time(&mut self, timer: &mut dyn Timer, visit: &Visit) -> Result<Samples> {
        let start = timer.elapsed();
        let samples = timer.visit(visit)?;
        let (took, is_disturbed) = (timer.elapsed() - start, samples.is_disturbed(visit));
        (self.visits, self.set_aside) =
            (self.visits + 1, self.set_aside + usize::from(is_disturbed));
        self.spent += took;
        self.lost += if is_disturbed { took } else { samples.waited.min(took) };
        Ok(samples)
    }
}

impl fmt::Display for Disturbance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { visits, set_aside, .. }, share) =
            (self, 100.0 * self.lost.div_duration_f64(self.spent));
        write!(
            f,
            "the machine is disturbed: {share:.0}% of the time went to waiting for a core, or to the \
             {set_aside} of {visits} visits that were set aside; end the other work on these nodes, or ask \
             for them alone (as with --exclusive), and bind each rank to a core of its own"
        )
    }
}

#[cfg(test)]
impl Timer for collsel_search::simulation::Machine<'_> {
    fn elapsed(&self) -> Duration {
        self.now
    }

    fn rest(&mut self, duration: Duration) {
        self.now += duration;
    }

    fn is_stopped(&self) -> bool {
        false
    }

    fn visit(&mut self, visit: &Visit) -> Result<Samples> {
        Ok(Self::visit(self, visit))
    }
}
