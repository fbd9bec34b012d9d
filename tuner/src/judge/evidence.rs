//! What the visits to one cell say about its candidates, each known by its index.
//!
//! Times are compared only within a visit, and near and far visits only with their own kind.

use std::collections::BTreeMap;

use super::visits::Visits;
use crate::statistics::{LogRatio, median};
use crate::timer::Proximity;

/// The candidate that the others have to beat.
pub(crate) const BASELINE: usize = 0;

/// A difference is beyond the noise when it exceeds this many standard errors.
pub(crate) const SURE: f64 = 2.0;

/// How much a log ratio is taken to vary between visits, on a machine that is not known yet.
pub(crate) const WIDE_PRIOR: f64 = 0.15;

/// The least gain that is worth a rule.
const MIN_GAIN: f64 = 0.02;

/// How much slower than the baseline a choice may seem in one state of the cores.
const TOLERATED_LOSS: f64 = 0.03;

/// How much a ratio may change in a state of the cores that it was not measured in.
const UNSEEN_ERROR: f64 = 0.3;

/// The most that is ever given up to save a rule, however noisy the times.
const MAX_TIE: f64 = 0.12;

/// A gain of this much in every visit, of at least this many, is beyond any noise.
const SWEEPING_GAIN: f64 = 0.3;
const SWEEPING_VISITS: usize = 3;

/// The visits in each state of the cores.
pub(crate) struct Evidence {
    /// How much a log ratio is taken to vary until its own visits say otherwise.
    pub prior: f64,
    states: BTreeMap<Proximity, Visits>,
}

impl Default for Evidence {
    fn default() -> Self {
        Self { prior: WIDE_PRIOR, states: BTreeMap::new() }
    }
}

impl Evidence {
    /// Adds a visit, unless it ended before anyone could be compared.
    pub fn record(&mut self, state: Proximity, candidates: &[usize], times_us: &[Vec<f64>]) {
        let medians_us: BTreeMap<usize, f64> = std::iter::zip(candidates, times_us)
            .filter_map(|(&candidate, times_us)| Some((candidate, median(times_us)?)))
            .collect();
        if medians_us.len() >= candidates.len().clamp(1, 2) {
            self.states.entry(state).or_default().push(medians_us);
        }
    }

    pub fn visits(&self) -> usize {
        self.states.values().map(Visits::len).sum()
    }

    pub fn visits_in(&self, state: Proximity) -> usize {
        self.states.get(&state).map_or(0, Visits::len)
    }

    /// How many visits in this state timed `candidate`.
    pub fn visits_of(&self, candidate: usize, state: Proximity) -> usize {
        self.states.get(&state).map_or(0, |visits| visits.count_of(candidate))
    }

    /// How many visits timed both.
    pub fn meetings(&self, candidate: usize, other: usize) -> usize {
        self.states.values().map(|visits| visits.log_ratios(candidate, other).len()).sum()
    }

    pub fn has_timed(&self, candidate: usize) -> bool {
        self.states.values().any(|visits| visits.count_of(candidate) > 0)
    }

    /// The median time of `candidate`, however fast the machine ran.
    pub fn time_us(&self, candidate: usize) -> Option<f64> {
        median(&self.states.values().flat_map(|v| v.times_us(candidate)).collect::<Vec<_>>())
    }

    /// How much the candidates' log ratios moved from each visit to the next.
    pub fn steps(&self) -> impl Iterator<Item = f64> {
        self.states.values().flat_map(Visits::steps)
    }

    /// `candidate` against `other`, over all states. A rare state counts for more than its share of
    /// the visits, since the next job may spend all its time there. A state that lacks a ratio
    /// borrows another's, with a wide error, which brings old losers back when the cores move.
    pub fn compare(&self, candidate: usize, other: usize) -> Option<LogRatio> {
        let known: Vec<_> = (self.states.values())
            .map(|visits| ((visits.len() + 4) as f64, visits.compare(candidate, other, self.prior)))
            .collect();
        let borrowed = LogRatio { error: UNSEEN_ERROR, ..known.iter().find_map(|state| state.1)? };
        let parts = known.iter().map(|&(weight, ratio)| (weight, ratio.unwrap_or(borrowed)));
        LogRatio::blend(&parts.collect::<Vec<_>>())
    }

    /// The best of `candidates` that beats the baseline beyond the noise and holds up in every
    /// state; otherwise the baseline.
    pub fn champion(&self, candidates: impl Iterator<Item = usize>) -> usize {
        let mut qualified: Vec<(f64, usize)> = candidates
            .filter_map(|candidate| {
                Some((self.compare(candidate, BASELINE)?.bound(SURE), candidate))
            })
            .filter(|&(cautious, candidate)| cautious < -MIN_GAIN || self.always_wins(candidate))
            .filter(|&(_, candidate)| self.holds_up(candidate))
            .collect();
        qualified.sort_by(|a, b| a.0.total_cmp(&b.0));
        let duel = |holder, next| match self.compare(next, holder) {
            Some(ratio) if ratio.bound(0.5) < 0.0 => next,
            _ => holder,
        };
        qualified.into_iter().map(|(_, candidate)| candidate).reduce(duel).unwrap_or(BASELINE)
    }

    /// Those of `candidates` that may yet beat `champion`, the likeliest first. The baseline does
    /// not keep a cell by one visit, which a stall may have spoilt: the closest gets another.
    pub fn may_beat_champion(
        &self,
        candidates: impl Iterator<Item = usize>,
        champion: usize,
    ) -> Vec<usize> {
        let mut ranked: Vec<(LogRatio, usize)> = candidates
            .filter(|&candidate| candidate != champion && !self.clearly_fails(candidate))
            .filter_map(|candidate| Some((self.compare(candidate, champion)?, candidate)))
            .collect();
        ranked.sort_by(|a, b| a.0.bound(-1.0).total_cmp(&b.0.bound(-1.0)));
        let closest = ranked.first().map(|&(_, candidate)| candidate);
        let again = closest.filter(|&it| champion == BASELINE && self.meetings(it, BASELINE) == 1);
        ranked.retain(|&(ratio, candidate)| ratio.bound(-SURE) < 0.0 || Some(candidate) == again);
        ranked.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// What choosing `candidate` instead of `champion` seems to cost, if that is noise alone.
    pub fn tie(&self, candidate: usize, champion: usize) -> Option<f64> {
        if candidate == champion {
            return Some(0.0);
        }
        let ratio = self.compare(candidate, champion)?;
        let allowed = match champion {
            BASELINE => 0.0,
            _ => (SURE * ratio.error).clamp(MIN_GAIN, MAX_TIE),
        };
        let ties = candidate != BASELINE && ratio.centre <= allowed && self.holds_up(candidate);
        // The champion is the luckiest of many, so a part of its lead is not real.
        ties.then_some(ratio.bound(-0.5).max(0.0))
    }

    /// Whether `candidate` is slower than the baseline beyond the noise, in any state. One visit
    /// cannot show that: a stall may have hit most of its few samples.
    pub fn clearly_fails(&self, candidate: usize) -> bool {
        self.worst(candidate, SURE).is_some_and(|ratio| ratio.bound(-SURE) > TOLERATED_LOSS)
    }

    /// `candidate` against the baseline in the state where it does worst, even when it is given the
    /// benefit of some standard `errors`. Only states with several visits count.
    pub fn worst(&self, candidate: usize, errors: f64) -> Option<LogRatio> {
        (self.states.values().filter(|v| v.count_of(candidate).min(v.count_of(BASELINE)) > 1))
            .filter_map(|visits| visits.compare(candidate, BASELINE, self.prior))
            .max_by(|a, b| a.bound(-errors).total_cmp(&b.bound(-errors)))
    }

    /// Whether `candidate` was far ahead of the baseline whenever they met. A stall of the baseline
    /// makes their ratio seem noisy, though it is no reason to doubt the gain.
    fn always_wins(&self, candidate: usize) -> bool {
        let mut ratios = self.states.values().flat_map(|it| it.log_ratios(candidate, BASELINE));
        self.meetings(candidate, BASELINE) >= SWEEPING_VISITS
            && ratios.all(|it| it < -SWEEPING_GAIN)
    }

    /// Whether `candidate` is as fast as the baseline in every state that the cell was seen in.
    fn holds_up(&self, candidate: usize) -> bool {
        self.states.values().all(|visits| match visits.compare(candidate, BASELINE, self.prior) {
            Some(ratio) => ratio.centre <= TOLERATED_LOSS,
            None => self.compare(candidate, BASELINE).is_some_and(|all| all.centre < -UNSEEN_ERROR),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Proximity::{Far, Near};

    /// Each row is a state, how often it was visited, and the candidates' times.
    fn evidence(rows: &[(Proximity, usize, &[f64])]) -> Evidence {
        let mut evidence = Evidence::default();
        for &(state, visits, times_us) in rows {
            let candidates: Vec<usize> = (0..times_us.len()).collect();
            let times_us: Vec<Vec<f64>> = times_us.iter().map(|&time| vec![time]).collect();
            (0..visits).for_each(|_| evidence.record(state, &candidates, &times_us));
        }
        evidence
    }

    #[test]
    fn two_that_never_met_are_compared_through_a_third() {
        let mut seen = evidence(&[(Near, 1, &[8.0, 2.0])]);
        // The machine is ten times slower in these visits, which must not count against 2.
        (0..2).for_each(|_| seen.record(Near, &[1, 2], &[vec![20.0], vec![10.0]]));
        assert!((seen.compare(2, BASELINE).unwrap().speedup() - 8.0).abs() < 1e-9);
        seen.record(Near, &[3, 4], &[vec![0.1], vec![0.2]]);
        assert_eq!(seen.compare(3, BASELINE), None);
    }

    #[test]
    fn one_bad_visit_is_no_clear_failure() {
        let near = (Near, 4, &[1.0, 0.5][..]);
        assert!(!evidence(&[near, (Far, 1, &[1.0, 2.0])]).clearly_fails(1));
        assert!(evidence(&[near, (Far, 2, &[1.0, 2.0])]).clearly_fails(1));
    }

    #[test]
    fn one_visit_does_not_leave_a_cell_to_the_baseline() {
        let may_beat_champion = |visits| {
            evidence(&[(Near, visits, &[1.0, 4.0, 3.0])]).may_beat_champion(1..3, BASELINE)
        };
        assert_eq!([may_beat_champion(1), may_beat_champion(2)], [vec![2], vec![]]);
    }

    #[test]
    fn a_stall_of_the_baseline_does_not_put_a_clear_gain_in_doubt() {
        let champion = |last_us| {
            let visits = [[23.64, 0.91, 0.93], [0.67, 0.26, 0.29], [0.41, last_us, 0.4]];
            evidence(&visits.each_ref().map(|it| (Near, 1, &it[..]))).champion(1..3)
        };
        assert_eq!([champion(0.22), champion(0.4)], [1, BASELINE]);
    }

    #[test]
    fn a_small_gain_needs_many_visits() {
        assert_eq!(evidence(&[(Near, 1, &[1.0, 0.9])]).champion(1..2), BASELINE);
        assert_eq!(evidence(&[(Near, 8, &[1.0, 0.9])]).champion(1..2), 1);
        assert_eq!(evidence(&[(Near, 1, &[1.0, 0.5])]).champion(1..2), 1);
    }

    #[test]
    fn a_lucky_late_candidate_is_judged_by_the_noise_of_the_others() {
        let champion = |other_us: [f64; 4]| {
            let earlier = other_us.map(|time_us| [1.0, time_us]);
            let mut rows: Vec<_> = earlier.iter().map(|times| (Near, 1, &times[..])).collect();
            rows.push((Near, 1, &[1.0, 1.2, 0.5]));
            evidence(&rows).champion(1..3)
        };
        assert_eq!(champion([1.2, 1.21, 1.19, 1.2]), 2);
        assert_eq!(champion([0.7, 2.0, 0.8, 1.9]), BASELINE);
    }

    #[test]
    fn the_fastest_near_loses_if_it_is_below_the_baseline_far() {
        let seen = evidence(&[(Near, 9, &[1.0, 0.3, 0.7]), (Far, 3, &[3.0, 3.9, 2.7])]);
        assert_eq!(seen.champion(1..3), 2);
        assert_eq!(seen.tie(1, 2), None);
    }

    #[test]
    fn a_loser_returns_when_the_cores_move() {
        let near = (Near, 8, &[1.0, 0.5, 0.58][..]);
        assert_eq!(evidence(&[near]).may_beat_champion(1..3, 1), [0; 0]);
        assert_eq!(evidence(&[near, (Far, 1, &[2.0, 1.5])]).may_beat_champion(1..3, 1), [2]);
    }
}
