//! The visits to one cell, and how its candidates compare. Each is known by its index.

use rustc_hash::FxHashMap;

use super::estimate::{Estimate, Noise, PRIOR_SPREAD, Stratum};
use super::{Criteria, typical};
use crate::{Candidate, Cell, Observation, Proximity, SearchSpace, Stage};

/// The controls count as at most this many of a pair's own visits, since they time another pair.
const MOST_CONTROL_WEIGHT: f64 = 4.0;

/// How many of the most visited candidates may link two that have not met.
const LINKS: usize = 3;

/// The candidates of one cell, with their times.
pub struct Race {
    pub(crate) cell: Cell,
    entries: Vec<Entry>,
    /// The index of the candidate that does what each fingerprint stands for.
    indices: FxHashMap<u64, usize>,
    blocks: Vec<Block>,
    /// The log ratio of the control's two times, in each visit that had one.
    pub(super) controls: Vec<f64>,
    noise: Noise,
    habits: usize,
    links: Vec<usize>,
    pub(crate) leader: usize,
}

struct Entry {
    candidate: Candidate,
    /// The visits that timed it, in order, with its log time.
    logs: Vec<(u32, f32)>,
    is_struck: bool,
}

/// The conditions of a visit.
#[derive(Clone, Copy)]
struct Block {
    stratum: Stratum,
    /// Whether it had no part in the choice.
    is_fresh: bool,
}

impl Race {
    /// The index of the one to beat.
    pub const BASELINE: usize = 0;

    pub(super) fn new(cell: Cell, baseline: &Candidate, space: &dyn SearchSpace) -> Self {
        let mut race = Self {
            cell,
            entries: Vec::new(),
            indices: FxHashMap::default(),
            blocks: Vec::new(),
            controls: Vec::new(),
            noise: Noise { variance: PRIOR_SPREAD.powi(2), weight: 1.0 },
            habits: space.habits().len(),
            links: Vec::new(),
            leader: Self::BASELINE,
        };
        race.enter(baseline, space);
        race
    }

    /// Lets `candidate` in, unless it is here already under some name; returns its index.
    pub(crate) fn enter(&mut self, candidate: &Candidate, space: &dyn SearchSpace) -> usize {
        *self.indices.entry(space.fingerprint(candidate, self.cell)).or_insert_with(|| {
            self.entries.push(Entry {
                candidate: candidate.clone(),
                logs: Vec::new(),
                is_struck: false,
            });
            self.entries.len() - 1
        })
    }

    /// Rules `candidate` out, with all that do the same.
    pub(super) fn strike(&mut self, candidate: &Candidate, space: &dyn SearchSpace) {
        let index = self.enter(candidate, space);
        self.entries[index].is_struck = true;
    }

    /// Adds a visit, unless it ended before two could be compared.
    pub(super) fn record(&mut self, visit: &Observation, space: &dyn SearchSpace) {
        let timed =
            visit.series.iter().filter_map(|(it, times_us)| Some((it, typical(times_us)?.ln())));
        let timed = Vec::from_iter(timed);
        if timed.len() < 2 {
            return;
        }
        let (number, is_fresh) = (self.blocks.len() as u32, visit.stage == Stage::Confirming);
        self.blocks.push(Block { stratum: (visit.habit, visit.proximity), is_fresh });
        for (candidate, log) in timed {
            let index = self.enter(candidate, space);
            let entry = &mut self.entries[index];
            if entry.logs.last().is_none_or(|last| last.0 != number) {
                entry.logs.push((number, log as f32));
                // A winner is confirmed under the name that its rule is to have.
                is_fresh.then(|| entry.candidate.clone_from(candidate));
            }
        }
        let twins = typical(&visit.series[0].1).zip(typical(&visit.control_us));
        self.controls.extend(twins.map(|(first, second)| (first / second).ln()));
    }

    /// Takes the noise from `controls`, or else as `spread`, and brings the leader up to date. A
    /// candidate takes the lead when it is ahead by a standard error.
    pub(super) fn judge(&mut self, controls: &[f64], spread: f64, criteria: Criteria) {
        let count = controls.len() as f64;
        let squares: f64 = controls.iter().map(|ratio| ratio.powi(2)).sum();
        self.noise = match controls {
            [] => Noise { variance: spread.powi(2), weight: 1.0 },
            _ => Noise { variance: squares / count, weight: count.min(MOST_CONTROL_WEIGHT) },
        };
        self.links = (0..self.entries.len()).collect();
        self.links.sort_by_key(|&index| std::cmp::Reverse(self.entries[index].logs.len()));
        self.links.truncate(LINKS);
        self.links.extend((!self.links.contains(&Self::BASELINE)).then_some(Self::BASELINE));

        let eligible = Vec::from_iter(self.timed().filter(|&index| self.may_win(index, criteria)));
        if !eligible.contains(&self.leader) {
            self.leader = eligible.first().copied().unwrap_or(Self::BASELINE);
        }
        for _ in 0..LINKS {
            let ahead = eligible.iter().filter_map(|&index| {
                let loss = self.loss(index)?;
                Some((loss.centre + loss.error, index)).filter(|it| it.0 < 0.0)
            });
            let Some((_, best)) = ahead.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            self.leader = best;
        }
    }

    /// The name of a candidate.
    pub fn candidate(&self, index: usize) -> &Candidate {
        &self.entries[index].candidate
    }

    /// The index of the candidate that does what `candidate` does, under whatever name.
    pub fn index_of(&self, candidate: &Candidate, space: &dyn SearchSpace) -> Option<usize> {
        self.indices.get(&space.fingerprint(candidate, self.cell)).copied()
    }

    /// The candidates that have times.
    pub fn timed(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|&index| self.visits_of(index) > 0)
    }

    /// How many visits there were.
    pub fn visits(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn fresh_visits_of(&self, index: usize) -> usize {
        self.entries[index].logs.iter().filter(|it| self.blocks[it.0 as usize].is_fresh).count()
    }

    pub(crate) fn visits_of(&self, index: usize) -> usize {
        self.entries[index].logs.len()
    }

    pub(crate) fn is_struck(&self, index: usize) -> bool {
        self.entries[index].is_struck
    }

    /// Whether others were timed afresh, and it was not.
    pub(super) fn was_dropped(&self, index: usize) -> bool {
        self.fresh_visits_of(Self::BASELINE) > 0 && self.fresh_visits_of(index) == 0
    }

    /// Its median time, however fast the machine ran.
    pub(crate) fn time_us(&self, index: usize) -> Option<f64> {
        typical(&Vec::from_iter(self.entries[index].logs.iter().map(|it| f64::from(it.1).exp())))
    }

    /// One candidate against another: head to head where they have met, or else through a third.
    pub fn compare(&self, index: usize, other: usize) -> Option<Estimate> {
        let met = |a, b| self.head_to_head(a, b, |_| true);
        let through =
            |&third: &usize| Some(Estimate::sum([met(index, third)?, met(third, other)?]));
        let linked =
            || self.links.iter().filter_map(through).min_by(|a, b| a.error.total_cmp(&b.error));
        met(index, other).or_else(linked)
    }

    /// A candidate against the leader.
    pub(crate) fn loss(&self, index: usize) -> Option<Estimate> {
        self.compare(index, self.leader)
    }

    /// One candidate against another, in the visits that had no part in the choice.
    pub(crate) fn compare_afresh(&self, index: usize, other: usize) -> Option<Estimate> {
        self.head_to_head(index, other, |block| block.is_fresh)
    }

    /// A candidate against the baseline in one state of the cores, once they have met twice there.
    pub fn against_baseline(&self, index: usize, proximity: Proximity) -> Option<Estimate> {
        let ratios = self.ratios(index, Self::BASELINE, |block| block.stratum.1 == proximity);
        (ratios.len() > 1).then(|| Estimate::stratified(ratios, self.noise, self.habits))?
    }

    /// Whether a rule could name it. A job may spend all its time in one state of the cores, so it
    /// must not surely lose to the baseline in either.
    pub fn may_win(&self, index: usize, criteria: Criteria) -> bool {
        let mut ratios = [Proximity::Near, Proximity::Far]
            .into_iter()
            .filter_map(|it| self.against_baseline(index, it));
        !self.is_struck(index)
            && ratios.all(|ratio| ratio.lower(criteria.confidence) <= criteria.least_gain)
    }

    fn head_to_head(
        &self,
        index: usize,
        other: usize,
        counts: impl Fn(Block) -> bool,
    ) -> Option<Estimate> {
        if index == other {
            return Some(Estimate::TIE);
        }
        Estimate::stratified(self.ratios(index, other, counts), self.noise, self.habits)
    }

    /// One for each visit that timed both.
    fn ratios(
        &self,
        index: usize,
        other: usize,
        counts: impl Fn(Block) -> bool,
    ) -> Vec<(Stratum, f64)> {
        let (ours, theirs) = (&self.entries[index].logs, &self.entries[other].logs);
        let (few, many, sign) =
            if ours.len() <= theirs.len() { (ours, theirs, 1.0) } else { (theirs, ours, -1.0) };
        let ratio = |&(visit, log): &(u32, f32)| {
            let block = Some(self.blocks[visit as usize]).filter(|&block| counts(block))?;
            let at = many.binary_search_by_key(&visit, |it| it.0).ok()?;
            Some((block.stratum, sign * f64::from(log - many[at].1)))
        };
        few.iter().filter_map(ratio).collect()
    }
}
