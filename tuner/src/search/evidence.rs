//! What the visits to one cell say about its entrants.
//!
//! Times are compared only within a visit, and near and far visits only with their own kind.

use std::collections::{BTreeMap, BTreeSet};

use crate::statistics::{LogRatio, median, pooled_spread};
use crate::timer::Proximity;

/// The entrant that the others have to beat; it takes part in every visit.
pub(super) const BASELINE: usize = 0;

/// A difference is beyond the noise when it exceeds this many standard errors.
const SURE: f64 = 2.0;

/// The least gain that is worth a rule.
const MIN_GAIN: f64 = 0.02;

/// How much slower than the baseline a choice may seem in one state of the cores.
const TOLERATED_LOSS: f64 = 0.03;

/// How much a ratio may change in a state of the cores that it was not measured in.
const UNSEEN_ERROR: f64 = 0.3;

/// The most that is ever given up to save a rule, however noisy the times.
const MAX_TIE: f64 = 0.06;

/// The visits in each state of the cores.
#[derive(Default)]
pub(super) struct Evidence(BTreeMap<Proximity, Visits>);

#[derive(Default)]
struct Visits {
    /// For each visit, each entrant's median time.
    medians: Vec<BTreeMap<usize, f64>>,
    /// How much a log ratio varies from visit to visit, judged from all entrants.
    spread: f64,
}

impl Evidence {
    /// Adds a visit, unless it ended before the baseline could be compared with anyone.
    pub fn record(&mut self, state: Proximity, entrants: &[usize], times_us: &[Vec<f64>]) {
        let medians: BTreeMap<usize, f64> = std::iter::zip(entrants, times_us)
            .filter_map(|(&entrant, times_us)| Some((entrant, median(times_us)?)))
            .collect();
        if medians.contains_key(&BASELINE) && medians.len() >= entrants.len().min(2) {
            self.0.entry(state).or_default().push(medians);
        }
    }

    pub fn visits(&self) -> usize {
        self.0.values().map(|visits| visits.medians.len()).sum()
    }

    pub fn visits_in(&self, state: Proximity) -> usize {
        self.0.get(&state).map_or(0, |visits| visits.medians.len())
    }

    pub fn has_timed(&self, entrant: usize) -> bool {
        self.0.values().flat_map(|visits| &visits.medians).any(|visit| visit.contains_key(&entrant))
    }

    /// `entrant` against `rival`, over all states. A rare state counts for more than its share of
    /// the visits, since the next job may spend all its time there.
    pub fn compare(&self, entrant: usize, rival: usize) -> Option<LogRatio> {
        let states = self.by_state(entrant, rival)?;
        let weights = self.0.values().map(|visits| (visits.medians.len() + 4) as f64);
        LogRatio::blend(&weights.zip(states).collect::<Vec<_>>())
    }

    /// The best of `entrants` that beats the baseline beyond the noise and holds up in every
    /// state; otherwise the baseline.
    pub fn champion(&self, entrants: impl Iterator<Item = usize>) -> usize {
        let mut qualified: Vec<(f64, usize)> = entrants
            .filter_map(|entrant| Some((self.compare(entrant, BASELINE)?.bound(SURE), entrant)))
            .filter(|&(cautious, entrant)| cautious < -MIN_GAIN && self.holds_up(entrant))
            .collect();
        qualified.sort_by(|a, b| a.0.total_cmp(&b.0));
        let duel = |holder, challenger| match self.compare(challenger, holder) {
            Some(ratio) if ratio.bound(0.5) < 0.0 => challenger,
            _ => holder,
        };
        qualified.into_iter().map(|(_, entrant)| entrant).reduce(duel).unwrap_or(BASELINE)
    }

    /// Those of `entrants` that may yet beat `champion`, the likeliest first.
    pub fn challengers(
        &self,
        entrants: impl Iterator<Item = usize>,
        champion: usize,
    ) -> Vec<usize> {
        let mut hopeful: Vec<(f64, usize)> = entrants
            .filter(|&entrant| entrant != champion && !self.clearly_fails(entrant))
            .filter_map(|entrant| Some((self.compare(entrant, champion)?, entrant)))
            .filter(|(ratio, _)| ratio.bound(-SURE) < 0.0)
            .map(|(ratio, entrant)| (ratio.bound(-1.0), entrant))
            .collect();
        hopeful.sort_by(|a, b| a.0.total_cmp(&b.0));
        hopeful.into_iter().map(|(_, entrant)| entrant).collect()
    }

    /// What choosing `entrant` instead of `champion` seems to cost, if that is noise alone.
    pub fn tie(&self, entrant: usize, champion: usize) -> Option<f64> {
        if entrant == champion {
            return Some(0.0);
        }
        let ratio = self.compare(entrant, champion)?;
        let allowed = match champion {
            BASELINE => 0.0,
            _ => (SURE * ratio.error).clamp(MIN_GAIN, MAX_TIE),
        };
        let ties = entrant != BASELINE && ratio.centre <= allowed && self.holds_up(entrant);
        ties.then_some(ratio.centre.max(0.0))
    }

    /// Whether `entrant` is slower than the baseline beyond the noise, in any state. One visit
    /// cannot show that: a stall may have hit most of its few samples.
    pub fn clearly_fails(&self, entrant: usize) -> bool {
        (self.0.values().filter(|visits| visits.log_ratios(entrant, BASELINE).len() > 1))
            .filter_map(|visits| visits.compare(entrant, BASELINE))
            .any(|ratio| ratio.bound(-SURE) > TOLERATED_LOSS)
    }

    /// Whether `entrant` is as fast as the baseline in every state that the cell was seen in.
    fn holds_up(&self, entrant: usize) -> bool {
        self.0.values().all(|visits| match visits.compare(entrant, BASELINE) {
            Some(ratio) => ratio.centre <= TOLERATED_LOSS,
            None => self.compare(entrant, BASELINE).is_some_and(|all| all.centre < -UNSEEN_ERROR),
        })
    }

    /// One ratio for each state. A state that lacks one borrows another's, with a wide error,
    /// which brings old losers back into the race when the cores move.
    fn by_state(&self, entrant: usize, rival: usize) -> Option<Vec<LogRatio>> {
        let known: Vec<_> = self.0.values().map(|v| v.compare(entrant, rival)).collect();
        let borrowed = LogRatio { error: UNSEEN_ERROR, ..*known.iter().flatten().next()? };
        Some(known.into_iter().map(|ratio| ratio.unwrap_or(borrowed)).collect())
    }
}

impl Visits {
    fn push(&mut self, medians: BTreeMap<usize, f64>) {
        self.medians.push(medians);
        let entrants: BTreeSet<usize> = self.medians.iter().flatten().map(|(&e, _)| e).collect();
        let rivals = entrants.into_iter().filter(|&entrant| entrant != BASELINE);
        self.spread = pooled_spread(rivals.map(|entrant| self.log_ratios(entrant, BASELINE)));
    }

    /// Head to head where the two have met; otherwise by way of the baseline.
    fn compare(&self, entrant: usize, rival: usize) -> Option<LogRatio> {
        let met = |a, b| LogRatio::estimate(&self.log_ratios(a, b), self.spread);
        met(entrant, rival).or_else(|| {
            let (ours, theirs) = (met(entrant, BASELINE)?, met(rival, BASELINE)?);
            let error = ours.error.hypot(theirs.error);
            Some(LogRatio { centre: ours.centre - theirs.centre, error })
        })
    }

    fn log_ratios(&self, entrant: usize, rival: usize) -> Vec<f64> {
        let ratio = |visit: &BTreeMap<usize, f64>| Some(visit.get(&entrant)? / visit.get(&rival)?);
        self.medians.iter().filter_map(ratio).map(f64::ln).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Proximity::{Far, Near};

    /// Each row is a state, how often it was visited, and the entrants' times.
    fn evidence(rows: &[(Proximity, usize, &[f64])]) -> Evidence {
        let mut evidence = Evidence::default();
        for &(state, visits, times_us) in rows {
            let entrants: Vec<usize> = (0..times_us.len()).collect();
            let times_us: Vec<Vec<f64>> = times_us.iter().map(|&time| vec![time]).collect();
            (0..visits).for_each(|_| evidence.record(state, &entrants, &times_us));
        }
        evidence
    }

    #[test]
    fn one_bad_visit_is_no_clear_failure() {
        let near = (Near, 4, &[1.0, 0.5][..]);
        assert!(!evidence(&[near, (Far, 1, &[1.0, 2.0])]).clearly_fails(1));
        assert!(evidence(&[near, (Far, 2, &[1.0, 2.0])]).clearly_fails(1));
    }

    #[test]
    fn a_small_gain_needs_many_visits() {
        assert_eq!(evidence(&[(Near, 1, &[1.0, 0.9])]).champion(1..2), BASELINE);
        assert_eq!(evidence(&[(Near, 8, &[1.0, 0.9])]).champion(1..2), 1);
        assert_eq!(evidence(&[(Near, 1, &[1.0, 0.5])]).champion(1..2), 1);
    }

    #[test]
    fn a_lucky_newcomer_is_judged_by_the_noise_of_the_others() {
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
        assert_eq!(evidence(&[near]).challengers(1..3, 1), [0; 0]);
        assert_eq!(evidence(&[near, (Far, 1, &[2.0, 1.5])]).challengers(1..3, 1), [2]);
    }
}
