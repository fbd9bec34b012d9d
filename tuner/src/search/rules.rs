//! From each size's winner to a few rules.

use collsel_algorithms::Collective;

use super::course::{Candidate, Course};
use super::overall;
use super::race::Race;
use crate::grid::between;
use crate::statistics::geometric_mean;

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
    /// The algorithm.
    pub algorithm: Candidate,
    /// Native's time over this algorithm's: the geometric mean over the measured sizes, from
    /// samples that had no part in choosing it. `None` for `native`, and without such samples.
    pub speedup: Option<f64>,
}

/// One algorithm for each of `races`, which are in order of size, with as few changes as there
/// can be while each is as good as its race's champion. Where size cannot steer the choice, it is
/// the same for all.
pub(super) fn merge(races: &[&Race], course: &dyn Course) -> Vec<Candidate> {
    if races.iter().any(|race| course.has_one_rule(race.cell.collective)) {
        return overall::best(races).map_or_else(Vec::new, |best| vec![best; races.len()]);
    }
    let mut choices = Vec::new();
    while choices.len() < races.len() {
        let rest = &races[choices.len()..];
        let runs = rest.iter().enumerate().filter_map(|(home, race)| {
            let algorithm = race.champion();
            let losses: Vec<f64> = rest.iter().map_while(|r| r.tie(algorithm, course)).collect();
            (losses.len() > home).then(|| (losses.len(), losses.iter().sum::<f64>(), algorithm))
        });
        let (length, _, algorithm) = (runs.min_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1))))
            .expect("a champion ties with itself");
        choices.extend(std::iter::repeat_n(algorithm.clone(), length));
    }
    choices
}

/// Gives back to `baseline` each run of sizes whose winner showed no gain over the run as a whole.
pub(super) fn revoke_gainless(sizes: &mut [Winner], baseline: &Candidate) {
    for run in sizes.chunk_by_mut(|a, b| a.algorithm == b.algorithm) {
        if speedup(run).is_some_and(|speedup| speedup <= 1.0) {
            for size in run {
                (size.algorithm, size.speedup) = (baseline.clone(), None);
            }
        }
    }
}

/// Joins equal neighbours among the winners of single sizes. Where a gap was not narrowed, the
/// crossover is put in its middle, if the next winner `runs` at that size.
pub(super) fn join(sizes: &[Winner], runs: impl Fn(&Candidate, usize) -> bool) -> Vec<Winner> {
    let mut below_bytes = None;
    let rule = |run: &[Winner]| {
        let first = &run[0];
        let middle = below_bytes.and_then(|below| between(below, first.from_bytes));
        let middle = middle.filter(|&bytes| runs(&first.algorithm, bytes));
        below_bytes = run.last().map(|last| last.from_bytes);
        Winner {
            from_bytes: middle.unwrap_or(first.from_bytes),
            algorithm: first.algorithm.clone(),
            speedup: speedup(run),
        }
    };
    sizes.chunk_by(|a, b| a.algorithm == b.algorithm).map(rule).collect()
}

fn speedup(run: &[Winner]) -> Option<f64> {
    geometric_mean(run.iter().filter_map(|size| size.speedup))
}
