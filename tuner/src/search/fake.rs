//! A timer for tests: known times, seeded heavy-tailed noise, and a clock that only it moves.

use std::time::Duration;

use collsel_algorithms::{Algorithm, Name};

use super::Candidate;
use crate::{Contestant, Proximity, Result, Samples, Timer, Visit};

/// The true time in microseconds of an algorithm at a size; `None` for a wrong result.
pub(super) type Truth<'a> = &'a dyn Fn(&Algorithm, usize, Proximity) -> Option<f64>;

type AnyTruth<'a> = Box<dyn Fn(&Candidate, usize, Proximity) -> Option<f64> + 'a>;

/// What the harness adds to each call.
const OVERHEAD_US: f64 = 5.0;

pub(super) struct Fake<'a> {
    truth: AnyTruth<'a>,
    random: fastrand::Rng,
    now: Duration,
}

impl<'a> Fake<'a> {
    pub fn new(seed: u64, truth: Truth<'a>) -> Self {
        Self::of(seed, Box::new(|candidate, bytes, state| truth(candidate.own()?, bytes, state)))
    }

    /// A timer that knows the MPI library's algorithms too.
    pub fn by_name(seed: u64, truth: impl Fn(&Name, usize, Proximity) -> Option<f64> + 'a) -> Self {
        Self::of(
            seed,
            Box::new(move |candidate, bytes, state| truth(&candidate.name(), bytes, state)),
        )
    }

    fn of(seed: u64, truth: AnyTruth<'a>) -> Self {
        Self { truth, random: fastrand::Rng::with_seed(seed), now: Duration::ZERO }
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

    fn visit(&mut self, visit: &Visit) -> Result<Samples> {
        let start = self.now;
        // The cores are far apart for one second in three.
        let hop_ns = Some(if start.as_secs() % 3 == 1 { 280.0 } else { 70.0 });
        let times_us = vec![Vec::new(); visit.contestants.len()];
        let mut samples = Samples { times_us, wrong: Vec::new(), hop_ns };
        let mood = self.jitter(0.3);
        for index in visit.turns() {
            let algorithm = match &visit.contestants[index] {
                Contestant::Forced(algorithm) => algorithm.clone().into(),
                Contestant::Vendor(name) => Candidate::Vendor(visit.cell.collective, name.clone()),
                _ => Candidate::native(visit.cell.collective),
            };
            let Some(true_us) = (self.truth)(&algorithm, visit.cell.bytes, samples.proximity())
            else {
                samples.wrong.extend((!samples.wrong.contains(&index)).then_some(index));
                continue;
            };
            let block_us = true_us * mood * self.jitter(0.03);
            for call in 0..visit.warm_up_calls + visit.timed_calls {
                let stall = if self.random.u8(..20) == 0 { 4.0 } else { 1.0 };
                let time_us = block_us * stall * self.jitter(0.05);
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
