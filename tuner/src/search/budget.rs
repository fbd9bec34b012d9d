//! Cutting a visit to fit its share of the time.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::judge::VisitTimes;
use crate::search_space::Candidate;
use crate::statistics::median;
use crate::{Cell, Samples, TimedCandidate, Visit};

/// The fewest calls that a candidate can make: one to warm up and one sample.
const MIN_CALLS: usize = 2;

/// The most calls in a block, and the most blocks that a candidate gets in a visit.
const MAX_BLOCK_CALLS: usize = 12;
const MAX_ROUNDS: usize = 3;

/// The calls that an untimed candidate should get; fewer are let in rather than go below it.
const TRIAL_CALLS: usize = 5;

/// Calls that are quicker than this cost little beside the checks of a visit, and the first few
/// find the caches cold. So a block has at least [`TRIAL_CALLS`] of them, whatever the share.
const QUICK_CALL_US: f64 = 30.0;

/// How many untimed candidates a visit takes however dear the calls, so that every race moves on.
const MIN_UNTIMED: usize = 4;

/// How many leading candidates a visit takes when calls are dear, and when they are cheap.
const LEADERS: (usize, usize) = (2, 6);

/// The time for one visit, and what a call is expected to take of it.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub share: Duration,
    call_cost: Duration,
    /// Whether that cost is another collective's, and so may be far too low.
    is_guess: bool,
    /// The fewest calls in a block.
    least_calls: usize,
    /// What is left of the stage. Unlike the share, it is never exceeded on purpose.
    pub left: Duration,
}

impl Allowance {
    /// Whether there is time for the smallest visit that says anything.
    pub fn suffices(self) -> bool {
        self.calls_in(self.left) >= 2 * MIN_CALLS
    }

    /// The same, with a share that gives each of `candidates` three samples: a median that one
    /// stall cannot move.
    pub fn steady(self, candidates: usize) -> Self {
        const STEADY_CALLS: u32 = 4;
        let least = self.call_cost * (STEADY_CALLS * candidates as u32 + 1);
        Self { share: self.share.max(least.min(self.left)), ..self }
    }

    pub fn leaders(self) -> usize {
        (self.calls_in(self.share) / (2 * TRIAL_CALLS)).clamp(LEADERS.0, LEADERS.1)
    }

    /// How many untimed candidates can join `others`.
    pub fn untimed(self, others: usize) -> usize {
        (self.calls_in(self.share) / TRIAL_CALLS).saturating_sub(others).max(MIN_UNTIMED)
    }

    pub fn visit(self, cell: Cell, candidates: &[Candidate]) -> Visit {
        self.visit_by(cell, candidates.iter().map(TimedCandidate::from).collect())
    }

    pub fn visit_by(self, cell: Cell, candidates: Vec<TimedCandidate>) -> Visit {
        let calls_each =
            if self.is_guess { 0 } else { self.calls_in(self.share) / candidates.len() };
        let rounds = (calls_each / TRIAL_CALLS).clamp(1, MAX_ROUNDS);
        let block_calls = (calls_each / rounds).clamp(self.least_calls, MAX_BLOCK_CALLS);
        let warm_up_calls = block_calls.div_ceil(4);
        let expected = self.call_cost.mul_f64((candidates.len() * rounds * block_calls) as f64);
        // The last block may start just short of the limit, and must still end in time.
        let last_start = self.left.saturating_sub(self.call_cost.mul_f64(block_calls as f64));
        let limit = (3 * expected.max(self.share)).min(last_start);
        let timed_calls = block_calls - warm_up_calls;
        Visit { cell, candidates, rounds, warm_up_calls, timed_calls, limit }
    }

    fn calls_in(self, time: Duration) -> usize {
        time.div_duration_f64(self.call_cost) as usize
    }
}

/// The costs in each cell's last visit.
#[derive(Default)]
pub(super) struct Costs(BTreeMap<Cell, Cost>);

/// What one call took.
#[derive(Clone, Copy)]
struct Cost {
    /// With all the work round it.
    whole: Duration,
    /// By itself, for the slowest candidate.
    timed_us: f64,
}

impl Costs {
    pub fn learn(&mut self, visit: &Visit, samples: &Samples, took: Duration) {
        let blocks = samples.times_us.iter().map(Vec::len).sum::<usize>() / visit.timed_calls;
        let calls = blocks.max(1) * (visit.warm_up_calls + visit.timed_calls);
        self.0.insert(visit.cell, Cost::new(took / calls as u32, &samples.times_us));
    }

    /// Learns from an earlier launch, of which only the samples are known.
    pub fn recall(&mut self, visit: &VisitTimes) {
        let times_us: Vec<f64> = visit.times_us.concat();
        let mean_us = times_us.iter().sum::<f64>() / times_us.len() as f64;
        let mean = Duration::try_from_secs_f64(mean_us / 1e6);
        self.0.extend(mean.map(|mean| (visit.cell, Cost::new(mean, &visit.times_us))));
    }

    /// A call's cost is the cell's own, or else follows from the nearest size that has one.
    pub fn allowance(&self, cell: Cell, share: Duration, left: Duration) -> Allowance {
        const FIRST_GUESS: Cost = Cost { whole: Duration::from_micros(100), timed_us: 100.0 };
        /// About the size that takes as long to move as a call takes to start.
        const LATENCY_BYTES: usize = 16 << 10;
        let distance = |other: &Cell| {
            let octaves = (other.bytes + 1).ilog2().abs_diff((cell.bytes + 1).ilog2());
            (other.collective != cell.collective, octaves, other.bytes.abs_diff(cell.bytes))
        };
        let nearest = self.0.iter().min_by_key(|(other, _)| distance(other));
        let (bytes, cost) = nearest.map_or((0, FIRST_GUESS), |(other, &cost)| (other.bytes, cost));
        let growth = (cell.bytes + LATENCY_BYTES) as f64 / (bytes + LATENCY_BYTES) as f64;
        let is_guess = nearest.is_none_or(|(other, _)| other.collective != cell.collective);
        let is_quick = cost.timed_us * growth < QUICK_CALL_US;
        let least_calls = if is_quick { TRIAL_CALLS } else { MIN_CALLS };
        Allowance { share, call_cost: cost.whole.mul_f64(growth), is_guess, least_calls, left }
    }
}

impl Cost {
    fn new(whole: Duration, times_us: &[Vec<f64>]) -> Self {
        let slowest_us = times_us.iter().filter_map(|times_us| median(times_us)).reduce(f64::max);
        Self { whole, timed_us: slowest_us.unwrap_or(f64::INFINITY) }
    }
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective;

    use super::*;

    #[test]
    fn dear_checks_do_not_leave_quick_calls_with_one_sample() {
        let cell = Cell { collective: Collective::Barrier, bytes: 0 };
        let next_samples = |time_us| {
            let (mut costs, checks) = (Costs::default(), Duration::from_millis(12));
            let visit = |costs: &Costs| {
                let allowance = costs.allowance(cell, checks, Duration::from_secs(9));
                allowance.visit_by(cell, vec![TimedCandidate::Native; 3])
            };
            let samples = Samples { times_us: vec![vec![time_us]; 3], ..Samples::default() };
            costs.learn(&visit(&costs), &samples, checks);
            visit(&costs).timed_calls
        };
        assert_eq!([next_samples(2.0), next_samples(1900.0)], [3, 1]);
    }
}
