//! From visits to rules, whether the visits were made just now or read from a file.

mod crossover;
mod evidence;
mod overall;
mod race;
mod rules;
mod visits;

use std::collections::{BTreeMap, HashMap};

use collsel_algorithms::Collective;

pub(crate) use crossover::Crossover;
pub(crate) use evidence::{BASELINE, Evidence, SURE, WIDE_PRIOR};
pub(crate) use overall::best_overall;
pub(crate) use race::Race;
pub use rules::{Finding, Winner};
pub(crate) use rules::{Pick, runs};

use crate::search_space::{Candidate, SearchSpace};
use crate::statistics::spread_of_steps;
use crate::{Cell, Proximity, Stage};

/// It takes this many steps between visits to tell how noisy a range of sizes is.
const LEAST_STEPS: usize = 8;

/// A ratio that has few visits is taken to vary this many times as much as is usual at its size,
/// since noise has heavy tails, and by at least this much.
const PRIOR_CAUTION: f64 = 2.0;
const LEAST_PRIOR: f64 = 0.02;

/// All that is known of the candidates on one layout.
pub(crate) struct Standings<'a> {
    pub space: &'a dyn SearchSpace,
    races: BTreeMap<Cell, Race>,
    /// For two algorithms, their visits at each size; the one for smaller sizes is the baseline.
    duels: HashMap<[Candidate; 2], BTreeMap<usize, Evidence>>,
    struck: Vec<Candidate>,
    /// How much a log ratio is taken to vary where nothing tells.
    prior: f64,
}

/// The times of one visit.
#[derive(Clone)]
pub(crate) struct VisitTimes {
    pub stage: Stage,
    pub cell: Cell,
    pub state: Proximity,
    pub candidates: Vec<Candidate>,
    /// For each candidate.
    pub times_us: Vec<Vec<f64>>,
}

impl<'a> Standings<'a> {
    pub fn new(space: &'a dyn SearchSpace, prior: f64) -> Self {
        Self { space, races: BTreeMap::new(), duels: HashMap::new(), struck: Vec::new(), prior }
    }

    /// Adds a visit. Champions change only when its cell is [judged](Self::judge).
    pub fn record(&mut self, visit: &VisitTimes) {
        let (VisitTimes { stage, cell, state, candidates, times_us }, space) = (visit, self.space);
        if let (Stage::Bisecting, Ok(pair)) =
            (stage, <[Candidate; 2]>::try_from(candidates.clone()))
        {
            let prior = self.prior_near(*cell);
            let evidence = self.duels.entry(pair).or_default().entry(cell.bytes).or_default();
            evidence.prior = prior;
            evidence.record(*state, &[0, 1], times_us);
        } else {
            let race = self.open(*cell);
            let indices: Vec<usize> = candidates.iter().map(|one| race.enter(one, space)).collect();
            race.evidence.record(*state, &indices, times_us);
        }
    }

    /// Finds the champion of `cell`, by the noise at its size and the next ones.
    pub fn judge(&mut self, cell: Cell) {
        let prior = self.prior_near(cell);
        let race = self.open(cell);
        race.evidence.prior = prior;
        race.judge();
    }

    pub fn judge_all(&mut self) {
        self.races.keys().copied().collect::<Vec<_>>().into_iter().for_each(|c| self.judge(c));
    }

    /// Rules out an algorithm at every size. Without its baseline, a collective starts again.
    pub fn strike(&mut self, algorithm: &Candidate) {
        let collective = algorithm.collective();
        if *algorithm == self.baseline(collective) {
            self.races.retain(|cell, _| cell.collective != collective);
        }
        self.struck.push(algorithm.clone());
        for race in self.races.values_mut().filter(|race| race.cell.collective == collective) {
            race.strike(algorithm, self.space);
        }
    }

    pub fn is_struck(&self, algorithm: &Candidate) -> bool {
        self.struck.contains(algorithm)
    }

    pub fn baseline(&self, collective: Collective) -> Candidate {
        Some(self.space.baseline(collective))
            .filter(|baseline| !self.is_struck(baseline))
            .unwrap_or_else(|| self.space.stand_in(collective))
    }

    pub fn race(&self, cell: Cell) -> Option<&Race> {
        self.races.get(&cell)
    }

    /// The race in `cell`, which starts if need be.
    pub fn open(&mut self, cell: Cell) -> &mut Race {
        let baseline = self.baseline(cell.collective);
        self.races.entry(cell).or_insert_with(|| {
            let mut race = Race::new(cell, baseline, self.space);
            for struck in self.struck.iter().filter(|it| it.collective() == cell.collective) {
                race.strike(struck, self.space);
            }
            race
        })
    }

    /// The races of `collective` that have evidence, in order of size.
    pub fn measured(&self, collective: Collective) -> Vec<&Race> {
        self.within(collective, 0, usize::MAX).collect()
    }

    /// The measured races next below and above `cell`.
    fn neighbours(&self, Cell { collective, bytes }: Cell) -> Vec<&Race> {
        let below = self.within(collective, 0, bytes).rfind(|race| race.cell.bytes < bytes);
        let above = self.within(collective, bytes, usize::MAX).find(|r| r.cell.bytes > bytes);
        below.into_iter().chain(above).collect()
    }

    /// The choice for each measured size, with as few changes as the evidence allows.
    pub fn picks(&self, collective: Collective) -> Vec<Pick> {
        let races = self.measured(collective);
        let pick = |(race, algorithm): (&&Race, _)| Pick {
            bytes: race.cell.bytes,
            algorithm,
            speedup: None,
        };
        races.iter().zip(rules::merge(&races, self.space)).map(pick).collect()
    }

    /// The visits of a duel at one size.
    pub fn duel(&self, pair: &[Candidate; 2], bytes: usize) -> Option<&Evidence> {
        self.duels.get(pair)?.get(&bytes)
    }

    /// The crossover between two neighbouring runs of picks.
    pub fn crossover(&self, below: &[Pick], above: &[Pick]) -> Crossover {
        let pair = [below[0].algorithm.clone(), above[0].algorithm.clone()];
        let sizes = below[0].bytes..=above[above.len() - 1].bytes;
        let races = self.within(pair[0].collective(), *sizes.start(), *sizes.end());
        let raced =
            races.map(|race| (race.cell.bytes, race.compare(&pair[1], &pair[0], self.space)));
        let duels = self.duels.get(&pair).into_iter().flat_map(|duel| duel.range(sizes.clone()));
        let mut points: Vec<_> = (raced.chain(duels.map(|(&bytes, it)| (bytes, it.compare(1, 0)))))
            .filter_map(|(bytes, ratio)| Some((bytes, ratio?)))
            .collect();
        points.sort_by_key(|point| point.0);
        Crossover::estimate(&points, below[below.len() - 1].bytes..=above[0].bytes)
    }

    /// The rules that `picks` of one collective come to; `None` if there are none.
    pub fn finding(&self, picks: &[Pick]) -> Option<Finding> {
        let Pick { bytes: max_bytes, algorithm, .. } = picks.last()?;
        let collective = algorithm.collective();
        let mut below = None;
        let winner = |run| {
            let crossover = below.replace(run).map(|below| self.crossover(below, run));
            let Pick { bytes, algorithm, .. } = &run[0];
            let runs_at = |&bytes: &usize| self.space.runs(algorithm, Cell { collective, bytes });
            Winner {
                from_bytes: crossover.as_ref().map(|it| it.bytes).filter(runs_at).unwrap_or(*bytes),
                crossover_bytes: crossover.map(|crossover| crossover.interval_bytes),
                algorithm: algorithm.clone(),
                speedup: rules::speedup(run),
            }
        };
        Some(Finding {
            collective,
            max_bytes: *max_bytes,
            has_one_rule: self.space.has_one_rule(collective),
            baseline: self.baseline(collective),
            winners: runs(picks).map(winner).collect(),
        })
    }

    fn within(
        &self,
        collective: Collective,
        min_bytes: usize,
        max_bytes: usize,
    ) -> impl DoubleEndedIterator<Item = &Race> {
        let cells = Cell { collective, bytes: min_bytes }..=Cell { collective, bytes: max_bytes };
        self.races.range(cells).map(|(_, race)| race).filter(|race| race.evidence.visits() > 0)
    }

    /// How much a log ratio is taken to vary in `cell`, going by the races there and next to it.
    pub fn prior_near(&self, cell: Cell) -> f64 {
        let races = self.neighbours(cell).into_iter().chain(self.race(cell));
        let steps: Vec<f64> = races.flat_map(|race| race.evidence.steps()).collect();
        let prior = |spread: f64| (PRIOR_CAUTION * spread).clamp(LEAST_PRIOR, WIDE_PRIOR);
        spread_of_steps(&steps, LEAST_STEPS).map_or(self.prior, prior)
    }
}
