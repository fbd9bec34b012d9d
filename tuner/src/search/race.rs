//! The race in one cell: who has entered, who waits, and who runs in the next visit.

use std::collections::HashMap;
use std::time::Duration;

use super::course::{Candidate, Course};
use super::evidence::{BASELINE, Evidence};
use crate::Cell;

/// The guessed log loss of a candidate that nothing is known about.
pub(super) const UNKNOWN_LOSS: f64 = 0.7;

pub(super) struct Race {
    pub cell: Cell,
    pub evidence: Evidence,
    /// What one call took in the last visit, with all the work round it.
    pub call_cost: Option<Duration>,
    /// What all its visits took.
    pub spent: Duration,
    /// The baseline first.
    entrants: Vec<Candidate>,
    /// Each name that was met here, with the entrant that does the same.
    names: HashMap<Candidate, usize>,
    /// The entrants whose results were wrong, here or at another size.
    struck: Vec<usize>,
    champion: usize,
    /// The candidates yet to enter, each with the model's log loss against the best of them.
    waiting: Vec<(Candidate, f64)>,
}

impl Race {
    pub fn new(cell: Cell, baseline: Candidate, waiting: Vec<(Candidate, f64)>) -> Self {
        Self {
            cell,
            evidence: Evidence::default(),
            call_cost: None,
            spent: Duration::ZERO,
            names: HashMap::from([(baseline.clone(), BASELINE)]),
            entrants: vec![baseline],
            struck: Vec::new(),
            champion: BASELINE,
            waiting,
        }
    }

    pub fn algorithm(&self, entrant: usize) -> &Candidate {
        &self.entrants[entrant]
    }

    pub fn champion(&self) -> &Candidate {
        self.algorithm(self.champion)
    }

    /// The champion, unless that is the baseline, and then those that may yet beat it.
    pub fn contenders(&self) -> Vec<usize> {
        let challengers = self.evidence.challengers(self.rivals(), self.champion);
        (self.champion != BASELINE)
            .then_some(self.champion)
            .into_iter()
            .chain(challengers)
            .collect()
    }

    pub fn is_contested(&self) -> bool {
        !self.evidence.challengers(self.rivals(), self.champion).is_empty()
    }

    /// The entrants whose results are right, the baseline first.
    pub fn standing(&self) -> impl Iterator<Item = &Candidate> {
        [BASELINE].into_iter().chain(self.rivals()).map(|entrant| self.algorithm(entrant))
    }

    /// The log ratio of `algorithm`'s time to the baseline's, a standard error on the slow side.
    pub fn against_baseline(&self, algorithm: &Candidate) -> Option<f64> {
        match *self.names.get(algorithm)? {
            BASELINE => Some(0.0),
            entrant => Some(self.evidence.compare(entrant, BASELINE)?.bound(1.0)),
        }
    }

    /// How many candidates have yet to be timed, at most.
    pub fn untried(&self) -> usize {
        self.waiting.len() + self.untimed().count()
    }

    /// Lets `algorithm` in, unless it is here already under some name; returns its entrant.
    pub fn enter(&mut self, algorithm: &Candidate, course: &dyn Course) -> usize {
        let entrant = self.entrant_like(algorithm, course).unwrap_or_else(|| {
            self.entrants.push(algorithm.clone());
            self.entrants.len() - 1
        });
        self.names.insert(algorithm.clone(), entrant);
        entrant
    }

    /// Up to `count` entrants that were never timed: the neighbours' champions, then the
    /// candidates that promise most.
    pub fn newcomers(
        &mut self,
        count: usize,
        neighbours: &[&Self],
        course: &dyn Course,
    ) -> Vec<usize> {
        for champion in neighbours.iter().map(|neighbour| neighbour.champion()) {
            if course.runs(champion, self.cell) {
                self.enter(champion, course);
            }
        }
        let mut queue: Vec<_> = (std::mem::take(&mut self.waiting).into_iter())
            .map(|(algorithm, model)| {
                (self.guess(&algorithm, model, neighbours, course), algorithm, model)
            })
            .collect();
        queue.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut queue = queue.into_iter().map(|(_, algorithm, model)| (algorithm, model));
        while self.untimed().count() < count {
            let Some((algorithm, _)) = queue.next() else { break };
            self.enter(&algorithm, course);
        }
        self.waiting = queue.collect();
        self.untimed().take(count).collect()
    }

    /// Rules out `algorithm`, whose result was wrong.
    pub fn strike(&mut self, algorithm: &Candidate, course: &dyn Course) {
        let entrant = self.enter(algorithm, course);
        self.struck.push(entrant);
        self.judge();
    }

    /// Brings the champion up to date with the evidence.
    pub fn judge(&mut self) {
        self.champion = self.evidence.champion(self.rivals());
    }

    /// What `algorithm` would cost here instead of the champion, if that is noise alone.
    pub fn tie(&self, algorithm: &Candidate, course: &dyn Course) -> Option<f64> {
        let entrant = self.entrant_like(algorithm, course)?;
        self.evidence.tie(entrant, self.champion).filter(|_| !self.struck.contains(&entrant))
    }

    /// The log loss to expect of a waiting candidate: the lower, the sooner it is tried.
    fn guess(
        &self,
        algorithm: &Candidate,
        model: f64,
        neighbours: &[&Self],
        course: &dyn Course,
    ) -> f64 {
        let nearby = neighbours.iter().filter_map(|race| race.loss(algorithm)).reduce(f64::min);
        if let Some(nearby) = nearby {
            return (model + 2.0 * nearby) / 3.0;
        }
        let Some((plain, handicap)) = course.queues_behind(algorithm) else { return model };
        handicap + self.loss(&plain).unwrap_or(model + UNKNOWN_LOSS)
    }

    /// The measured log loss of `algorithm` against the champion.
    fn loss(&self, algorithm: &Candidate) -> Option<f64> {
        Some(self.evidence.compare(*self.names.get(algorithm)?, self.champion)?.centre)
    }

    fn entrant_like(&self, algorithm: &Candidate, course: &dyn Course) -> Option<usize> {
        let same = |entrant| course.same(entrant, algorithm, self.cell);
        self.names.get(algorithm).copied().or_else(|| self.entrants.iter().position(same))
    }

    fn rivals(&self) -> impl Iterator<Item = usize> {
        (BASELINE + 1..self.entrants.len()).filter(|entrant| !self.struck.contains(entrant))
    }

    /// The entrants that have no times yet.
    fn untimed(&self) -> impl Iterator<Item = usize> {
        self.rivals().filter(|&entrant| !self.evidence.has_timed(entrant))
    }
}
