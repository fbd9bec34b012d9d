//! The times of one cell's algorithms, freed of the machine's mood.
//!
//! A visit's times are comparable with each other and with nothing else. So each log time is taken
//! as the algorithm's level plus the visit's mood, and both are found by alternating medians.

use std::collections::BTreeMap;

use crate::statistics::median;

/// Each round reaches the algorithms that were timed beside those of the round before.
const ROUNDS: usize = 6;

/// Stands in for a time of zero, which has no logarithm.
const LEAST_TIME_US: f64 = 0.001;

/// One visit: the logarithm of each algorithm's median time in microseconds.
pub(super) struct Sighting {
    pub is_confirming: bool,
    logs: Box<[(usize, f64)]>,
}

impl Sighting {
    pub fn new(series: &[(usize, Vec<f64>)], is_confirming: bool) -> Self {
        let log = |(name, times): &(usize, Vec<f64>)| {
            Some((*name, median(times)?.max(LEAST_TIME_US).ln()))
        };
        Self { is_confirming, logs: series.iter().filter_map(log).collect() }
    }

    pub fn log_of(&self, name: usize) -> Option<f64> {
        self.logs.iter().find(|(other, _)| *other == name).map(|&(_, log)| log)
    }
}

/// Each algorithm's log time in a typical visit; `None` if no chain of visits links it to the
/// reference. That is `native`, or where it has no samples the algorithm that was timed most often.
pub(super) fn levels(visits: &[Sighting], native: Option<usize>) -> Vec<(usize, Option<f64>)> {
    let mut seen = BTreeMap::<usize, Vec<(usize, f64)>>::new();
    for (index, visit) in visits.iter().enumerate() {
        visit.logs.iter().for_each(|&(name, log)| seen.entry(name).or_default().push((index, log)));
    }
    let rank = |name: &&usize| {
        let company = seen[name].iter().filter(|(visit, _)| visits[*visit].logs.len() > 1).count();
        (company > 0 && Some(**name) == native, company)
    };
    let Some(&reference) = seen.keys().max_by_key(rank) else { return Vec::new() };

    let mut levels = BTreeMap::from([(reference, 0.0)]);
    let mut moods = vec![None; visits.len()];
    for _ in 0..ROUNDS {
        for (mood, visit) in moods.iter_mut().zip(visits) {
            *mood = middle(visit.logs.iter().filter_map(|(it, log)| Some(log - levels.get(it)?)));
        }
        for (&name, logs) in &seen {
            let level = middle(logs.iter().filter_map(|&(visit, log)| Some(log - moods[visit]?)));
            levels.extend(level.map(|level| (name, level)));
        }
    }
    let mood = middle(moods.into_iter().flatten());
    seen.keys().map(|name| (*name, levels.get(name).zip(mood).map(|(a, b)| a + b))).collect()
}

/// The median.
pub(super) fn middle(values: impl Iterator<Item = f64>) -> Option<f64> {
    median(&values.collect::<Vec<_>>())
}
