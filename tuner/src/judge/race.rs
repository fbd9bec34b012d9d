//! The race in one cell: who has entered, and who leads.

use std::collections::HashMap;

use super::evidence::{BASELINE, Evidence};
use crate::Cell;
use crate::search_space::{Candidate, SearchSpace};
use crate::statistics::LogRatio;

pub(crate) struct Race {
    pub cell: Cell,
    pub evidence: Evidence,
    /// The baseline first.
    candidates: Vec<Candidate>,
    /// The index of the candidate that does what each fingerprint stands for.
    fingerprints: HashMap<u64, usize>,
    /// The candidates that may not win.
    struck: Vec<usize>,
    champion: usize,
}

impl Race {
    pub fn new(cell: Cell, baseline: Candidate, space: &dyn SearchSpace) -> Self {
        Self {
            cell,
            evidence: Evidence::default(),
            fingerprints: HashMap::from([(space.fingerprint(&baseline, cell), BASELINE)]),
            candidates: vec![baseline],
            struck: Vec::new(),
            champion: BASELINE,
        }
    }

    pub fn algorithm(&self, index: usize) -> &Candidate {
        &self.candidates[index]
    }

    /// The index of the candidate that does what `algorithm` does, under whatever name.
    pub fn index_of(&self, algorithm: &Candidate, space: &dyn SearchSpace) -> Option<usize> {
        self.fingerprints.get(&space.fingerprint(algorithm, self.cell)).copied()
    }

    /// Lets `algorithm` in, unless it is here already under some name; returns its index.
    pub fn enter(&mut self, algorithm: &Candidate, space: &dyn SearchSpace) -> usize {
        let fingerprint = space.fingerprint(algorithm, self.cell);
        *self.fingerprints.entry(fingerprint).or_insert_with(|| {
            self.candidates.push(algorithm.clone());
            self.candidates.len() - 1
        })
    }

    /// Rules `algorithm` out, with all that do the same.
    pub fn strike(&mut self, algorithm: &Candidate, space: &dyn SearchSpace) {
        let index = self.enter(algorithm, space);
        self.struck.push(index);
        self.judge();
    }

    /// Brings the champion up to date with the evidence.
    pub fn judge(&mut self) {
        self.champion = self.evidence.champion(self.eligible());
    }

    pub fn champion(&self) -> &Candidate {
        self.algorithm(self.champion)
    }

    /// How many visits timed both the champion and the baseline.
    pub fn meetings_with_baseline(&self) -> usize {
        self.evidence.meetings(self.champion, BASELINE)
    }

    /// The champion, unless that is the baseline, and then those that may yet beat it.
    pub fn leaders(&self) -> Vec<usize> {
        let champion = Some(self.champion).filter(|&champion| champion != BASELINE);
        champion.into_iter().chain(self.may_beat_champion()).collect()
    }

    pub fn may_beat_champion(&self) -> Vec<usize> {
        self.evidence.may_beat_champion(self.eligible(), self.champion)
    }

    /// The candidates that may win, but for the baseline.
    pub fn eligible(&self) -> impl Iterator<Item = usize> {
        (BASELINE + 1..self.candidates.len()).filter(|index| !self.struck.contains(index))
    }

    /// The eligible candidates that have no times yet.
    pub fn untimed(&self) -> impl Iterator<Item = usize> {
        self.eligible().filter(|&index| !self.evidence.has_timed(index))
    }

    /// The time of `algorithm` over that of `other`.
    pub fn compare(
        &self,
        algorithm: &Candidate,
        other: &Candidate,
        space: &dyn SearchSpace,
    ) -> Option<LogRatio> {
        match (self.index_of(algorithm, space)?, self.index_of(other, space)?) {
            (ours, theirs) if ours == theirs => Some(LogRatio { centre: 0.0, error: 0.0 }),
            (ours, theirs) => self.evidence.compare(ours, theirs),
        }
    }

    /// What `algorithm` would cost here instead of the champion, if that is noise alone.
    pub fn tie(&self, algorithm: &Candidate, space: &dyn SearchSpace) -> Option<f64> {
        let index = self.index_of(algorithm, space)?;
        self.evidence.tie(index, self.champion).filter(|_| !self.struck.contains(&index))
    }
}
