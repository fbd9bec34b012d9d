//! What calls cost, and cutting a visit to fit its share of the time.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::model::typical;
use crate::{Cell, Observation, Samples, TimedCandidate, Visit};

/// The fewest calls in a block: one to warm up, and two, so that one stall spoils nothing.
pub(super) const LEAST_CALLS: usize = 3;

/// The most calls in a block, and the most blocks that a candidate gets in a visit. More would not
/// average out what the calls of one visit share.
const MOST_CALLS: usize = 8;
const MOST_ROUNDS: usize = 2;

/// The costs in each cell's last visit.
#[derive(Default)]
pub struct Costs(BTreeMap<Cell, Cost>);

/// What one call took.
#[derive(Clone, Copy, Default)]
struct Cost {
    /// With all the work round it.
    whole: Duration,
    /// By itself, for the fastest candidate.
    timed: Duration,
}

impl Costs {
    /// Learns from a visit that `took` this long.
    pub fn learn(&mut self, visit: &Visit, samples: &Samples, took: Duration) {
        let timed_calls =
            samples.times_us.iter().map(Vec::len).sum::<usize>() + samples.preempted.len();
        let calls = timed_calls.div_ceil(visit.timed_calls).max(1)
            * (visit.warm_up_calls + visit.timed_calls);
        let fastest_us = samples.times_us.iter().filter_map(|it| typical(it)).reduce(f64::min);
        self.0.insert(visit.cell, Cost { whole: took / calls as u32, timed: duration(fastest_us) });
    }

    /// A visit of `candidates` and their control that takes about its `share`, and no more than is `left`.
    pub fn visit(
        &self,
        cell: Cell,
        candidates: Vec<TimedCandidate>,
        share: Duration,
        left: Duration,
    ) -> Visit {
        let (cost, entries) = (self.of(cell), candidates.len() + 1);
        let calls_each = self.calls_in(cell, share) as usize / entries;
        let rounds = (calls_each / MOST_CALLS).clamp(1, MOST_ROUNDS);
        // A call that is short beside the work round it can have its samples for nothing.
        let least_calls = if cost.timed * 10 < cost.whole { 2 * LEAST_CALLS } else { LEAST_CALLS };
        let calls = calls_each
            .clamp(if cost.timed.is_zero() { LEAST_CALLS } else { least_calls }, MOST_CALLS);
        let warm_up_calls = calls.div_ceil(4);
        Visit {
            rounds,
            warm_up_calls,
            timed_calls: calls - warm_up_calls,
            lateness: 2 * cost.timed,
            // The last block may start just short of the limit, and must still end in time.
            limit: left.saturating_sub(cost.whole * calls as u32),
            ..Visit::new(cell, candidates).with_control(entries.div_ceil(2))
        }
    }

    /// Learns from an earlier launch, of which only the samples are known.
    pub(super) fn recall(&mut self, visit: &Observation) {
        let times_us = || visit.series.iter().filter_map(|it| typical(&it.1));
        let [whole, timed] = [f64::max, f64::min].map(|pick| duration(times_us().reduce(pick)));
        self.0.insert(visit.cell, Cost { whole, timed });
    }

    pub(super) fn knows(&self, cell: Cell) -> bool {
        self.0.contains_key(&cell)
    }

    /// How many calls fit into `time`; none where their cost is not known.
    pub(super) fn calls_in(&self, cell: Cell, time: Duration) -> f64 {
        Some(time.div_duration_f64(self.of(cell).whole))
            .filter(|calls| calls.is_finite())
            .unwrap_or(0.0)
    }

    /// The time for two candidates and the control.
    pub(super) fn least_visit(&self, cell: Cell) -> Duration {
        self.of(cell).whole.saturating_mul(3 * LEAST_CALLS as u32)
    }

    /// A call takes at most as much longer than one of a smaller size as it has more bytes.
    fn of(&self, cell: Cell) -> Cost {
        let below =
            self.0.range(..=cell).next_back().filter(|it| it.0.collective == cell.collective);
        let Some((known, cost)) = below else { return Cost::default() };
        let growth = (cell.bytes.max(1) as f64 / known.bytes.max(1) as f64)
            .min(crate::model::MOST_STEP as f64);
        Cost { whole: cost.whole.mul_f64(growth), timed: cost.timed.mul_f64(growth) }
    }
}

/// A time from a file may be anything, but no call lasts a day.
fn duration(time_us: Option<f64>) -> Duration {
    Duration::from_secs_f64((time_us.unwrap_or(0.0) / 1e6).min(86_400.0))
}
