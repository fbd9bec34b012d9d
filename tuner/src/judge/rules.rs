//! From each size's winner to a few rules.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use collsel_algorithms::{Bytes, Collective};
use collsel_profiles::Rule;

use super::overall;
use super::race::Race;
use crate::grid::ELEMENT_BYTES;
use crate::search_space::{Candidate, SearchSpace};
use crate::statistics::geometric_mean;

/// What one more rule must save, as a sum of log ratios over the measured sizes.
const RULE_COST: f64 = 0.08;

/// The rules found for one collective.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The collective.
    pub collective: Collective,
    /// The greatest size that was measured.
    pub max_bytes: usize,
    /// Whether size cannot steer the choice, so that the one winner serves all sizes.
    pub has_one_rule: bool,
    /// What serves where nothing wins: `native`, unless it is wrong or ruled out.
    pub baseline: Candidate,
    /// In order of size, from the least that was measured; never empty.
    pub winners: Vec<Winner>,
}

/// The algorithm for a range of sizes.
#[derive(Clone, Debug, PartialEq)]
pub struct Winner {
    /// The crossover from the winner before.
    pub from_bytes: usize,
    /// The sizes between which that crossover lies, as far as the samples tell.
    pub crossover_bytes: Option<RangeInclusive<usize>>,
    /// The algorithm.
    pub algorithm: Candidate,
    /// Native's time over this algorithm's: the geometric mean over the measured sizes. A search
    /// takes it from samples that had no part in the choice. `None` for `native`, and without such
    /// samples.
    pub speedup: Option<f64>,
}

/// The algorithm for one measured size.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pick {
    pub bytes: usize,
    pub algorithm: Candidate,
    pub speedup: Option<f64>,
}

impl Finding {
    /// The winners, as a profile holds them. One that won at a single element serves from 0.
    pub fn rules(&self) -> Vec<Rule> {
        let is_least = |it: &Winner| it.from_bytes <= ELEMENT_BYTES && it.crossover_bytes.is_none();
        let starts = |winner| self.has_one_rule || is_least(winner);
        let rule = |winner| Rule {
            from: Bytes(if starts(winner) { 0 } else { winner.from_bytes }),
            algorithm: winner.algorithm.name(),
            speedup: winner.speedup,
            crossover: (winner.crossover_bytes.as_ref())
                .map(|sizes| Bytes(*sizes.start())..=Bytes(*sizes.end())),
        };
        self.winners.iter().map(rule).collect()
    }
}

/// One algorithm for each of `races`, which are in order of size. Each is as good as its race's
/// champion, as far as the noise tells, and together they have the least sum of losses and costs of
/// rules. Where size cannot steer the choice, it is the same for all.
pub(super) fn merge(races: &[&Race], space: &dyn SearchSpace) -> Vec<Candidate> {
    if races.iter().any(|race| space.has_one_rule(race.cell.collective)) {
        return overall::best(races, space).map_or_else(Vec::new, |best| vec![best; races.len()]);
    }
    let mut seen = HashSet::new();
    let mut names: Vec<&Candidate> = races.iter().map(|race| race.champion()).collect();
    names.retain(|&name| seen.insert(name));

    // For each name, the cost of the cheapest choices so far that end with it; and for each size,
    // the name that comes before each.
    let (mut costs, mut earlier) = (vec![0.0; names.len()], Vec::new());
    let cheapest = |costs: &[f64]| (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b]));
    for race in races {
        let best = cheapest(&costs).expect("each race has a champion");
        let change = costs[best] + RULE_COST;
        let before = |name: usize| if costs[name] <= change { name } else { best };
        earlier.push((0..names.len()).map(before).collect::<Vec<_>>());
        for (cost, name) in costs.iter_mut().zip(&names) {
            let loss = race.tie(name, space).unwrap_or(f64::INFINITY);
            *cost = cost.min(change) + loss;
        }
    }
    let last = cheapest(&costs).unwrap_or_default();
    let backwards = earlier
        .iter()
        .rev()
        .scan(last, |name, earlier| Some(names[std::mem::replace(name, earlier[*name])].clone()));
    let mut choices: Vec<Candidate> = backwards.collect();
    choices.reverse();
    choices
}

/// The stretches of `picks` that have one algorithm.
pub(crate) fn runs(picks: &[Pick]) -> impl Iterator<Item = &[Pick]> {
    picks.chunk_by(|a, b| a.algorithm == b.algorithm)
}

pub(super) fn speedup(run: &[Pick]) -> Option<f64> {
    geometric_mean(run.iter().filter_map(|pick| pick.speedup))
}
