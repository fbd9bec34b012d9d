//! One algorithm for all sizes, for the collectives where size cannot steer the choice.

use std::collections::HashSet;

use super::evidence::BASELINE;
use super::race::Race;
use crate::search_space::{Candidate, SearchSpace};

/// How many of the best algorithms over all sizes take part in every visit.
const BEST_OVERALL: usize = 3;

/// The log loss against the baseline that a choice is charged for a size where it was not timed.
const UNTIMED_LOSS: f64 = 0.5;

/// The algorithms that promise most over all `races`, and so must be timed in each of them.
pub(crate) fn best_overall(races: &[&Race], space: &dyn SearchSpace) -> Vec<Candidate> {
    ranking(races, 0.0, space).into_iter().take(BEST_OVERALL).cloned().collect()
}

/// The algorithm with the least geometric mean of its times in `races`; `None` if there are none.
pub(super) fn best(races: &[&Race], space: &dyn SearchSpace) -> Option<Candidate> {
    ranking(races, UNTIMED_LOSS, space).first().copied().cloned()
}

fn ranking<'a>(
    races: &[&'a Race],
    untimed_loss: f64,
    space: &dyn SearchSpace,
) -> Vec<&'a Candidate> {
    let loss_in = |race: &Race, algorithm| {
        let ratio = race.compare(algorithm, race.algorithm(BASELINE), space);
        ratio.map_or(untimed_loss, |ratio| ratio.bound(1.0))
    };
    let standing = |race: &&'a Race| {
        let race: &'a Race = race;
        [BASELINE].into_iter().chain(race.eligible()).map(|index| race.algorithm(index))
    };
    let mut seen = HashSet::new();
    let mut ranked: Vec<(f64, _)> = (races.iter().flat_map(standing))
        .filter(|&algorithm| seen.insert(algorithm))
        .map(|algorithm| (races.iter().map(|race| loss_in(race, algorithm)).sum(), algorithm))
        .collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().map(|(_, algorithm)| algorithm).collect()
}
