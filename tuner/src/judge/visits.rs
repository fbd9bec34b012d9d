//! The visits to one cell in one state of the cores.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::evidence::BASELINE;
use crate::statistics::{LogRatio, Noise, spread_of_steps};

/// It takes this many steps to tell how noisy a cell is.
const LEAST_STEPS: usize = 3;

#[derive(Default)]
pub(super) struct Visits {
    count: usize,
    /// For each candidate, the visits that timed it, in order, with the log of its median time.
    series: BTreeMap<usize, Vec<(usize, f64)>>,
    /// The candidate that was timed most, and so has met most others.
    hub: usize,
    /// How much a log ratio varies from visit to visit, judged from all candidates.
    spread: OnceCell<f64>,
}

impl Visits {
    pub fn push(&mut self, medians_us: BTreeMap<usize, f64>) {
        for (candidate, median_us) in medians_us {
            // Another benchmark may have rounded a time down to nothing.
            self.series.entry(candidate).or_default().push((self.count, median_us.max(1e-6).ln()));
            if self.count_of(candidate) > self.count_of(self.hub) {
                self.hub = candidate;
            }
        }
        self.count += 1;
        self.spread.take();
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn count_of(&self, candidate: usize) -> usize {
        self.of(candidate).len()
    }

    pub fn times_us(&self, candidate: usize) -> impl Iterator<Item = f64> {
        self.of(candidate).iter().map(|(_, log)| log.exp())
    }

    /// Head to head where the two have met; otherwise by way of a third.
    pub fn compare(&self, candidate: usize, other: usize, prior: f64) -> Option<LogRatio> {
        let spread = || spread_of_steps(&self.steps(), LEAST_STEPS).unwrap_or(0.0);
        let noise = Noise { prior, least: *self.spread.get_or_init(spread) };
        let met = |a, b| LogRatio::estimate(&self.log_ratios(a, b), noise);
        let through = |third| {
            let (ours, theirs) = (met(candidate, third)?, met(other, third)?);
            let error = ours.error.hypot(theirs.error);
            Some(LogRatio { centre: ours.centre - theirs.centre, error })
        };
        met(candidate, other).or_else(|| through(self.hub)).or_else(|| through(BASELINE))
    }

    /// How much each candidate's log ratio to the hub moved from each visit to the next.
    pub fn steps(&self) -> Vec<f64> {
        let mut steps = Vec::new();
        for &candidate in self.series.keys().filter(|&&candidate| candidate != self.hub) {
            let ratios = self.log_ratios(candidate, self.hub);
            steps.extend(ratios.windows(2).map(|pair| (pair[1] - pair[0]).abs()));
        }
        steps
    }

    /// One for each visit that timed both.
    pub fn log_ratios(&self, candidate: usize, other: usize) -> Vec<f64> {
        let (ours, theirs) = (self.of(candidate), self.of(other));
        let (few, many, sign) =
            if ours.len() <= theirs.len() { (ours, theirs, 1.0) } else { (theirs, ours, -1.0) };
        let ratio = |&(visit, log): &(usize, f64)| {
            let index = many.binary_search_by_key(&visit, |&(visit, _)| visit).ok()?;
            Some(sign * (log - many[index].1))
        };
        few.iter().filter_map(ratio).collect()
    }

    fn of(&self, candidate: usize) -> &[(usize, f64)] {
        self.series.get(&candidate).map_or(&[], Vec::as_slice)
    }
}
