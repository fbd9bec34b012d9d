//! The times of one cell's algorithms, freed of the machine's drift.
//!
//! A visit's times are comparable with each other and with nothing else. So each log time is taken
//! as the algorithm's level plus the visit's slowdown, and both are found by alternating medians.

use std::collections::BTreeMap;

use crate::{Proximity, Stage};
use collsel_records::RecordedVisit;
use collsel_search::median;

/// Each round reaches the algorithms that were timed beside those of the round before.
const ROUNDS: usize = 6;

/// Stands in for a time of zero, which has no logarithm.
const LEAST_TIME_US: f64 = 0.001;

/// One visit: the logarithm of each algorithm's median time in microseconds.
pub(super) struct Sighting {
    pub stage: Option<Stage>,
    pub cores: Proximity,
    logs: Box<[(usize, f64)]>,
}

impl Sighting {
    pub fn new(visit: &RecordedVisit) -> Self {
        let log = |(name, times): &(usize, Vec<f64>)| {
            Some((*name, median(times)?.max(LEAST_TIME_US).ln()))
        };
        let logs = visit.series.iter().filter_map(log).collect();
        Self { stage: visit.stage, cores: Proximity::of(visit.hop_ns), logs }
    }

    pub fn log_of(&self, name: usize) -> Option<f64> {
        self.logs.iter().find(|(other, _)| *other == name).map(|&(_, log)| log)
    }
}

/// Each algorithm's log time in a typical visit; `None` if no chain of visits links it to the
/// reference. That is `native`, or where it has no samples the algorithm that was timed most often.
///
/// Ratios and times change with the state of the cores, so visits in another state than `cores`
/// count only where there are none in it.
pub(super) fn levels(
    visits: &[Sighting],
    native: Option<usize>,
    cores: Proximity,
) -> Vec<(usize, Option<f64>)> {
    let mut seen = BTreeMap::<usize, Vec<(usize, f64)>>::new();
    for (index, visit) in visits.iter().enumerate() {
        visit.logs.iter().for_each(|&(name, log)| seen.entry(name).or_default().push((index, log)));
    }
    let rank = |name: &&usize| {
        let company = seen[name].iter().filter(|(visit, _)| visits[*visit].logs.len() > 1).count();
        (company > 0 && Some(**name) == native, company)
    };
    let Some(&reference) = seen.keys().max_by_key(rank) else { return Vec::new() };

    let typical = |values: Vec<(usize, f64)>| {
        let own = values.iter().filter(|(visit, _)| visits[*visit].cores == cores);
        middle(own.map(|it| it.1)).or_else(|| middle(values.iter().map(|it| it.1)))
    };
    let mut levels = BTreeMap::from([(reference, 0.0)]);
    let mut slowdowns = vec![None; visits.len()];
    for _ in 0..ROUNDS {
        for (slowdown, visit) in slowdowns.iter_mut().zip(visits) {
            *slowdown =
                middle(visit.logs.iter().filter_map(|(it, log)| Some(log - levels.get(it)?)));
        }
        for (&name, logs) in &seen {
            let calm = |&(visit, log): &(usize, f64)| Some((visit, log - slowdowns[visit]?));
            let level = typical(logs.iter().filter_map(calm).collect());
            levels.extend(level.map(|level| (name, level)));
        }
    }
    let slowdown =
        typical((0..).zip(slowdowns).filter_map(|(visit, it)| Some((visit, it?))).collect());
    seen.keys().map(|name| (*name, levels.get(name).zip(slowdown).map(|(a, b)| a + b))).collect()
}

/// The median.
pub(super) fn middle(values: impl Iterator<Item = f64>) -> Option<f64> {
    median(&values.collect::<Vec<_>>())
}
