//! One algorithm for all sizes, for the collectives where size cannot steer the choice.

use std::collections::HashSet;

use super::Candidate;
use super::race::Race;

/// How many of the best algorithms over all sizes take part in every visit.
const FINALISTS: usize = 3;

/// The log loss against the baseline that a choice is charged for a size where it was not timed.
const UNTIMED_LOSS: f64 = 0.5;

/// The algorithms that promise most over all `races`, and so must be timed in each of them.
pub(super) fn finalists(races: &[&Race]) -> Vec<Candidate> {
    ranking(races, 0.0).into_iter().take(FINALISTS).cloned().collect()
}

/// The algorithm with the least geometric mean of its times in `races`; `None` if there are none.
pub(super) fn best(races: &[&Race]) -> Option<Candidate> {
    ranking(races, UNTIMED_LOSS).first().copied().cloned()
}

fn ranking<'a>(races: &[&'a Race], untimed_loss: f64) -> Vec<&'a Candidate> {
    let mut seen = HashSet::new();
    let loss = |algorithm| -> f64 {
        races.iter().map(|race| race.against_baseline(algorithm).unwrap_or(untimed_loss)).sum()
    };
    let mut ranked: Vec<_> = (races.iter().flat_map(|race| race.standing()))
        .filter(|&algorithm| seen.insert(algorithm))
        .map(|algorithm| (loss(algorithm), algorithm))
        .collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().map(|(_, algorithm)| algorithm).collect()
}
