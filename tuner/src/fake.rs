//! A timer for tests: known times, seeded heavy-tailed noise, and a clock that only it moves.

use std::time::Duration;

use collsel_algorithms::{Algorithm, Name};

use crate::{Cell, Proximity, Result, Samples, TimedCandidate, Timer, Visit};

/// The true time in microseconds of an algorithm at a size; `None` for a wrong result.
pub(crate) type Truth<'a> = &'a dyn Fn(&Algorithm, usize, Proximity) -> Option<f64>;

type AnyTruth<'a> = Box<dyn Fn(&TimedCandidate, Cell, Proximity) -> Option<f64> + 'a>;

/// What the harness adds to each call.
const OVERHEAD_US: f64 = 5.0;

/// One call in this many stalls. The factor has a Pareto distribution with no finite variance, but
/// no stall lasts over a second.
const STALL_ODDS: u8 = 10;
const STALL_SHAPE: f64 = 1.2;
const MAX_STALL_US: f64 = 1e6;

pub(crate) struct Fake<'a> {
    truth: AnyTruth<'a>,
    random: fastrand::Rng,
    now: Duration,
    /// When the run is asked to stop.
    pub stop: Duration,
}

impl<'a> Fake<'a> {
    pub fn new(seed: u64, truth: Truth<'a>) -> Self {
        Self::of_candidates(seed, |candidate, cell, state| match candidate {
            TimedCandidate::Forced(algorithm) => truth(algorithm, cell.bytes, state),
            _ => truth(&Algorithm::native(cell.collective), cell.bytes, state),
        })
    }

    /// A timer that knows the MPI library's algorithms too.
    pub fn by_name(seed: u64, truth: impl Fn(&Name, usize, Proximity) -> Option<f64> + 'a) -> Self {
        Self::of_candidates(seed, move |it, cell, state| truth(&it.name(), cell.bytes, state))
    }

    pub fn of_candidates(
        seed: u64,
        truth: impl Fn(&TimedCandidate, Cell, Proximity) -> Option<f64> + 'a,
    ) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { truth: Box::new(truth), random, now: Duration::ZERO, stop: Duration::MAX }
    }

    fn stall(&mut self) -> f64 {
        match self.random.u8(..STALL_ODDS) {
            0 => (1.0 - self.random.f64()).powf(-1.0 / STALL_SHAPE),
            _ => 1.0,
        }
    }

    /// A factor near 1.
    fn jitter(&mut self, spread: f64) -> f64 {
        (spread * 2.0 * (self.random.f64() + self.random.f64() + self.random.f64() - 1.5)).exp()
    }
}

impl Timer for Fake<'_> {
    fn elapsed(&self) -> Duration {
        self.now
    }

    fn rest(&mut self, duration: Duration) {
        self.now += duration;
    }

    fn is_stopped(&self) -> bool {
        self.now >= self.stop
    }

    fn visit(&mut self, visit: &Visit) -> Result<Samples> {
        let start = self.now;
        // The cores are far apart for one second in three.
        let hop_ns = Some(if start.as_secs() % 3 == 1 { 280.0 } else { 70.0 });
        let times_us = vec![Vec::new(); visit.candidates.len()];
        let mut samples = Samples { times_us, wrong: Vec::new(), hop_ns };
        let slowdown = self.jitter(0.3);
        for index in visit.turns() {
            let candidate = &visit.candidates[index];
            let Some(true_us) = (self.truth)(candidate, visit.cell, samples.proximity()) else {
                samples.wrong.extend((!samples.wrong.contains(&index)).then_some(index));
                continue;
            };
            let block_us = true_us * slowdown * self.jitter(0.03);
            for call in 0..visit.warm_up_calls + visit.timed_calls {
                let time_us =
                    (block_us * self.stall()).min(block_us + MAX_STALL_US) * self.jitter(0.05);
                self.now += Duration::from_secs_f64((time_us + OVERHEAD_US) / 1e6);
                samples.times_us[index].extend((call >= visit.warm_up_calls).then_some(time_us));
            }
            if self.now - start > visit.limit {
                break;
            }
        }
        Ok(samples)
    }
}
