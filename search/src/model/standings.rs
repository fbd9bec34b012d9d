//! All that is known of the candidates on one layout.

use std::collections::BTreeMap;

use collsel_algorithms::Collective;

use super::estimate::PRIOR_SPREAD;
use super::{Criteria, Estimate, Race};
use crate::{Candidate, Cell, Exclusions, Observation, SearchSpace, Stage};

/// The races of one layout.
pub struct Standings {
    pub(crate) space: Box<dyn SearchSpace>,
    pub(crate) criteria: Criteria,
    pub(crate) exclusions: Exclusions,
    /// Whether the times are another benchmark's. No more can be asked for, so they are taken as
    /// they are, and their winners serve the sizes that were left out.
    pub(super) is_foreign: bool,
    races: BTreeMap<Cell, Race>,
    /// The visits of two winners round their crossover, in which no third could win.
    pub(super) duels: BTreeMap<Cell, Race>,
    struck: Vec<Candidate>,
}

impl Standings {
    /// With no visits yet.
    pub fn new(space: Box<dyn SearchSpace>, criteria: Criteria) -> Self {
        let (exclusions, races, duels, struck) = Default::default();
        Self { space, criteria, exclusions, is_foreign: false, races, duels, struck }
    }

    /// The same, for the times of another benchmark.
    pub fn foreign(space: Box<dyn SearchSpace>, criteria: Criteria) -> Self {
        Self { is_foreign: true, ..Self::new(space, criteria) }
    }

    /// Adds a visit, and judges its cell.
    pub fn tell(&mut self, visit: &Observation) {
        self.record(visit);
        self.judge(visit.cell);
    }

    /// Adds many visits.
    pub fn replay(&mut self, visits: impl IntoIterator<Item = Observation>) {
        visits.into_iter().for_each(|visit| self.record(&visit));
        let cells = Vec::from_iter(self.races.keys().chain(self.duels.keys()).copied());
        cells.into_iter().for_each(|cell| self.judge(cell));
    }

    /// The race in a cell, if it has begun.
    pub fn race(&self, cell: Cell) -> Option<&Race> {
        self.races.get(&cell)
    }

    /// One candidate against another in a cell.
    pub fn compare(
        &self,
        cell: Cell,
        candidate: &Candidate,
        other: &Candidate,
    ) -> Option<Estimate> {
        self.compare_in(self.race(cell)?, candidate, other)
    }

    /// Rules out a candidate at every size. Without its baseline, a collective starts again.
    pub(crate) fn strike(&mut self, candidate: &Candidate) {
        let collective = candidate.collective();
        if *candidate == self.baseline(collective) {
            self.races.retain(|cell, _| cell.collective != collective);
        }
        self.struck.push(candidate.clone());
        let cells =
            Vec::from_iter(self.races.keys().copied().filter(|it| it.collective == collective));
        for cell in cells {
            self.races.entry(cell).and_modify(|race| race.strike(candidate, &*self.space));
            self.judge(cell);
        }
    }

    pub(crate) fn is_struck(&self, candidate: &Candidate) -> bool {
        self.struck.contains(candidate)
    }

    pub(crate) fn may_run(&self, candidate: &Candidate, cell: Cell) -> bool {
        self.space.runs(candidate, cell)
            && !(self.exclusions.covers(candidate) || self.is_struck(candidate))
    }

    pub(crate) fn baseline(&self, collective: Collective) -> Candidate {
        Some(self.space.baseline(collective))
            .filter(|baseline| !self.is_struck(baseline))
            .unwrap_or_else(|| self.space.stand_in(collective))
    }

    /// What runs in a cell if no rule is written, unless that is ruled out.
    pub(crate) fn incumbent(&self, cell: Cell) -> Candidate {
        let incumbent = self.space.incumbent(cell).filter(|it| !self.is_struck(it));
        incumbent.unwrap_or_else(|| self.baseline(cell.collective))
    }

    /// The race in `cell`, which starts if need be, and its search space.
    pub(crate) fn open(&mut self, cell: Cell) -> (&mut Race, &dyn SearchSpace) {
        if !self.races.contains_key(&cell) {
            let mut race = Race::new(cell, &self.baseline(cell.collective), &*self.space);
            race.leader = race.enter(&self.incumbent(cell), &*self.space);
            for struck in self.struck.iter().filter(|it| it.collective() == cell.collective) {
                race.strike(struck, &*self.space);
            }
            race.leader = if race.is_struck(race.leader) { Race::BASELINE } else { race.leader };
            self.races.insert(cell, race);
        }
        (self.races.get_mut(&cell).expect("it is open"), &*self.space)
    }

    /// The races of `collective` that have visits, in order of size.
    pub(crate) fn measured(
        &self,
        collective: Collective,
    ) -> impl DoubleEndedIterator<Item = &Race> {
        within(&self.races, collective, 0, usize::MAX)
    }

    /// The measured races below `cell`, and those above. Each side has its nearest first.
    pub(crate) fn around(
        &self,
        Cell { collective, bytes }: Cell,
    ) -> (impl Iterator<Item = &Race>, impl Iterator<Item = &Race>) {
        let is_other = move |race: &&Race| race.cell.bytes != bytes;
        let below = within(&self.races, collective, 0, bytes).rev().filter(is_other);
        (below, within(&self.races, collective, bytes, usize::MAX).filter(is_other))
    }

    /// How often two winners have met in a duel at this size.
    pub(crate) fn duel_visits(&self, cell: Cell) -> usize {
        self.duels.get(&cell).map_or(0, Race::visits)
    }

    pub(crate) fn compare_in(
        &self,
        race: &Race,
        candidate: &Candidate,
        other: &Candidate,
    ) -> Option<Estimate> {
        race.compare(race.index_of(candidate, &*self.space)?, race.index_of(other, &*self.space)?)
    }

    fn record(&mut self, visit: &Observation) {
        if visit.stage != Stage::Bisecting {
            let (race, space) = self.open(visit.cell);
            return race.record(visit, space);
        }
        let (baseline, space) = (self.baseline(visit.cell.collective), &*self.space);
        self.duels
            .entry(visit.cell)
            .or_insert_with(|| Race::new(visit.cell, &baseline, space))
            .record(visit, space);
    }

    /// The noise in a cell is that of its controls and of those at the next sizes.
    fn judge(&mut self, cell: Cell) {
        let (below, above) = self.around(cell);
        let races =
            below.take(1).chain(above.take(1)).chain(self.race(cell)).chain(self.duels.get(&cell));
        let controls: Vec<f64> = races.flat_map(|race| &race.controls).copied().collect();
        let spread = if self.is_foreign { 0.0 } else { PRIOR_SPREAD };
        for race in self.races.get_mut(&cell).into_iter().chain(self.duels.get_mut(&cell)) {
            race.judge(&controls, spread, self.criteria);
        }
    }
}

/// The races with visits between two sizes, both included.
pub(super) fn within(
    races: &BTreeMap<Cell, Race>,
    collective: Collective,
    min_bytes: usize,
    max_bytes: usize,
) -> impl DoubleEndedIterator<Item = &Race> {
    let cells = Cell { collective, bytes: min_bytes }..=Cell { collective, bytes: max_bytes };
    races.range(cells).map(|(_, race)| race).filter(|race| race.visits() > 0)
}
