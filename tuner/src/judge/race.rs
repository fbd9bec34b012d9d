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
    entrants: Vec<Candidate>,
    /// The entrant that does what each fingerprint stands for.
    fingerprints: HashMap<u64, usize>,
    /// The entrants that may not win.
    struck: Vec<usize>,
    champion: usize,
}

impl Race {
    pub fn new(cell: Cell, baseline: Candidate, space: &dyn SearchSpace) -> Self {
        Self {
            cell,
            evidence: Evidence::default(),
            fingerprints: HashMap::from([(space.fingerprint(&baseline, cell), BASELINE)]),
            entrants: vec![baseline],
            struck: Vec::new(),
            champion: BASELINE,
        }
    }

    pub fn algorithm(&self, entrant: usize) -> &Candidate {
        &self.entrants[entrant]
    }

    /// The entrant that does what `algorithm` does, under whatever name.
    pub fn entrant(&self, algorithm: &Candidate, space: &dyn SearchSpace) -> Option<usize> {
        self.fingerprints.get(&space.fingerprint(algorithm, self.cell)).copied()
    }

    /// Lets `algorithm` in, unless it is here already under some name; returns its entrant.
    pub fn enter(&mut self, algorithm: &Candidate, space: &dyn SearchSpace) -> usize {
        let fingerprint = space.fingerprint(algorithm, self.cell);
        *self.fingerprints.entry(fingerprint).or_insert_with(|| {
            self.entrants.push(algorithm.clone());
            self.entrants.len() - 1
        })
    }

    /// Rules `algorithm` out, with all that do the same.
    pub fn strike(&mut self, algorithm: &Candidate, space: &dyn SearchSpace) {
        let entrant = self.enter(algorithm, space);
        self.struck.push(entrant);
        self.judge();
    }

    /// Brings the champion up to date with the evidence.
    pub fn judge(&mut self) {
        self.champion = self.evidence.champion(self.rivals());
    }

    pub fn champion(&self) -> &Candidate {
        self.algorithm(self.champion)
    }

    /// How many visits timed both the champion and the baseline.
    pub fn meetings_with_baseline(&self) -> usize {
        self.evidence.meetings(self.champion, BASELINE)
    }

    /// The champion, unless that is the baseline, and then those that may yet beat it.
    pub fn contenders(&self) -> Vec<usize> {
        let champion = Some(self.champion).filter(|&champion| champion != BASELINE);
        champion.into_iter().chain(self.challengers()).collect()
    }

    pub fn challengers(&self) -> Vec<usize> {
        self.evidence.challengers(self.rivals(), self.champion)
    }

    /// The entrants that may win, but for the baseline.
    pub fn rivals(&self) -> impl Iterator<Item = usize> {
        (BASELINE + 1..self.entrants.len()).filter(|entrant| !self.struck.contains(entrant))
    }

    /// The rivals that have no times yet.
    pub fn untimed(&self) -> impl Iterator<Item = usize> {
        self.rivals().filter(|&entrant| !self.evidence.has_timed(entrant))
    }

    /// The time of `algorithm` over that of `rival`.
    pub fn compare(
        &self,
        algorithm: &Candidate,
        rival: &Candidate,
        space: &dyn SearchSpace,
    ) -> Option<LogRatio> {
        match (self.entrant(algorithm, space)?, self.entrant(rival, space)?) {
            (one, other) if one == other => Some(LogRatio { centre: 0.0, error: 0.0 }),
            (one, other) => self.evidence.compare(one, other),
        }
    }

    /// What `algorithm` would cost here instead of the champion, if that is noise alone.
    pub fn tie(&self, algorithm: &Candidate, space: &dyn SearchSpace) -> Option<f64> {
        let entrant = self.entrant(algorithm, space)?;
        self.evidence.tie(entrant, self.champion).filter(|_| !self.struck.contains(&entrant))
    }
}
