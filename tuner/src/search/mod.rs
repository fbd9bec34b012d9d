//! Finds each size's best algorithm on one layout, within a budget.
//!
//! Racing passes over all cells again and again, coarse sizes first, so that rules can be written
//! at any time and a cell's samples are spread over the run. Bisecting then narrows each crossover,
//! and confirming times the winners afresh.

mod bisect;
mod budget;
mod confirm;
#[cfg(test)]
mod quality;
mod queue;
mod racing;
mod settings;
mod sweep;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use collsel_algorithms::Collective;

pub(crate) use settings::{SETTINGS_TRAFFIC, search_settings};

use crate::judge::{Finding, Standings, VisitTimes, WIDE_PRIOR};
use crate::search_space::{Candidate, Exclusions, SearchSpace};
use crate::{Cell, Proximity, Result, Samples, Timer, Visit};
use budget::{Allowance, Costs};

/// The least share of the budget that a pass lasts, so that visits lie apart in time.
const MIN_PASS: f64 = 0.008;
const MAX_REST: Duration = Duration::from_millis(500);

/// What a search is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Trying other values of the runtime's parameters.
    Parameters,
    /// Racing candidates.
    Racing,
    /// Timing two winners at sizes round their crossover.
    Bisecting,
    /// Timing the winners on fresh samples.
    Confirming,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Self; 4] = [Self::Parameters, Self::Racing, Self::Bisecting, Self::Confirming];

    /// The spelling in output and measurement files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Parameters => "parameters",
            Self::Racing => "racing",
            Self::Bisecting => "bisecting",
            Self::Confirming => "confirming",
        }
    }
}

/// What to search.
#[derive(Default)]
pub(crate) struct Task {
    pub goals: BTreeMap<Cell, Goal>,
    /// The stretch of the timer's clock that the search may use.
    pub window: Range<Duration>,
    pub exclusions: Exclusions,
    /// Whether to time everything everywhere, and take the fastest.
    pub is_exhaustive: bool,
    /// The visits of an interrupted run, and the candidates that it had to rule out.
    pub earlier: Vec<VisitTimes>,
    pub struck: Vec<Candidate>,
}

/// Why a cell is measured.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Goal {
    /// Its claim on the budget, relative to the other cells'.
    pub weight: f64,
    /// What the user's program runs there now.
    pub incumbent: Option<Candidate>,
}

/// What a search found.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outcome {
    /// The rules of each collective that was measured at all.
    pub findings: Vec<Finding>,
    /// The cells that the budget did not reach.
    pub unmeasured: Vec<Cell>,
    /// The cells of the collectives in which neither native nor its stand-in may run.
    pub abandoned: Vec<Cell>,
    /// In each cell that has an incumbent, its time and the winner's.
    pub gains_us: BTreeMap<Cell, [f64; 2]>,
}

/// What an observer hears of.
pub(crate) enum Event<'a> {
    Visited(Stage, &'a Visit, &'a Samples),
    /// A pass has ended, and these would be the rules.
    Passed(&'a [Finding]),
}

/// An error ends the search.
pub(crate) type Observer<'a> = dyn FnMut(Event<'_>) -> Result<()> + 'a;

pub(crate) fn search(
    timer: &mut dyn Timer,
    space: &dyn SearchSpace,
    task: &Task,
    observer: &mut Observer<'_>,
) -> Result<Outcome> {
    let mut search = Search {
        timer,
        task,
        observer,
        standings: Standings::new(space, WIDE_PRIOR),
        costs: Costs::default(),
        states: BTreeSet::new(),
    };
    search.recall();
    let mut outcome = if task.is_exhaustive {
        search.sweep()?
    } else {
        search.race()?;
        search.bisect()?;
        search.confirm()?
    };
    let unmeasured = task.goals.keys().copied().filter(|&cell| search.visits(cell) == 0);
    (outcome.abandoned, outcome.unmeasured) =
        unmeasured.partition(|cell| search.is_abandoned(cell.collective));
    Ok(outcome)
}

struct Search<'a, 'o> {
    timer: &'a mut dyn Timer,
    task: &'a Task,
    observer: &'a mut Observer<'o>,
    standings: Standings<'a>,
    costs: Costs,
    /// The states that the cores have been seen in.
    states: BTreeSet<Proximity>,
}

impl Search<'_, '_> {
    /// Takes in what the user and an interrupted run have settled.
    fn recall(&mut self) {
        for collective in self.collectives() {
            let native = Candidate::native(collective);
            if self.task.exclusions.covers(&native) {
                self.standings.strike(&native);
            }
            self.strike_excluded_baseline(collective);
        }
        self.task.struck.iter().for_each(|algorithm| self.strike(algorithm));
        for visit in &self.task.earlier {
            let baseline = self.standings.baseline(visit.cell.collective);
            let (candidates, times_us): (Vec<_>, _) =
                std::iter::zip(visit.candidates.clone(), visit.times_us.clone())
                    .filter(|(it, _)| *it == baseline || self.may_run(it, visit.cell))
                    .unzip();
            if candidates.len() > 1 && self.neighbouring_goals(visit.cell).count() == 2 {
                self.record(VisitTimes { candidates, times_us, ..*visit });
                self.states.insert(visit.state);
                self.costs.recall(visit);
            }
        }
        self.standings.judge_all();
    }

    /// Makes a visit. A candidate whose result was wrong is ruled out.
    fn time(
        &mut self,
        stage: Stage,
        cell: Cell,
        candidates: Vec<Candidate>,
        allowance: Allowance,
    ) -> Result<VisitTimes> {
        self.make(stage, &allowance.visit(cell, &candidates), candidates)
    }

    fn make(
        &mut self,
        stage: Stage,
        visit: &Visit,
        candidates: Vec<Candidate>,
    ) -> Result<VisitTimes> {
        let start = self.timer.elapsed();
        let samples = self.timer.visit(visit)?;
        self.costs.learn(visit, &samples, self.timer.elapsed() - start);
        self.states.insert(samples.proximity());
        (self.observer)(Event::Visited(stage, visit, &samples))?;
        samples.wrong.iter().for_each(|&index| self.strike(&candidates[index]));
        let (cell, state) = (visit.cell, samples.proximity());
        Ok(VisitTimes { stage, cell, state, candidates, times_us: samples.times_us })
    }

    /// Adds a visit to the standings, with the space's handicaps. A sweep goes by times alone.
    fn record(&mut self, mut visit: VisitTimes) {
        for (candidate, times_us) in visit.candidates.iter().zip(&mut visit.times_us) {
            let handicap = || self.standings.space.handicap(candidate, visit.cell);
            let factor = if self.task.is_exhaustive { 1.0 } else { handicap().exp() };
            times_us.iter_mut().for_each(|time_us| *time_us *= factor);
        }
        self.standings.record(&visit);
    }

    fn strike(&mut self, algorithm: &Candidate) {
        self.standings.strike(algorithm);
        self.strike_excluded_baseline(algorithm.collective());
    }

    fn strike_excluded_baseline(&mut self, collective: Collective) {
        let baseline = self.standings.baseline(collective);
        if self.task.exclusions.covers(&baseline) {
            self.standings.strike(&baseline);
        }
    }

    /// Whether there is nothing left to hold the candidates against.
    fn is_abandoned(&self, collective: Collective) -> bool {
        self.standings.is_struck(&self.standings.baseline(collective))
    }

    /// Offers the rules so far, and lets time pass if the pass that began at `start` was short.
    fn end_pass(&mut self, start: Duration, end: f64) -> Result<()> {
        let finding = |collective| self.standings.finding(&self.standings.picks(collective));
        let findings: Vec<Finding> = self.collectives().into_iter().filter_map(finding).collect();
        (self.observer)(Event::Passed(&findings))?;
        let next = start + self.budget().mul_f64(MIN_PASS);
        let rest = next.saturating_sub(self.timer.elapsed()).min(self.left(end));
        self.timer.rest(rest.min(MAX_REST));
        Ok(())
    }

    fn allowance(&self, cell: Cell, share: Duration, end: f64) -> Allowance {
        let left = if self.is_abandoned(cell.collective) { Duration::ZERO } else { self.left(end) };
        self.costs.allowance(cell, share, left)
    }

    /// The time until the share `end` of the budget is spent.
    fn left(&self, end: f64) -> Duration {
        if self.timer.is_stopped() {
            return Duration::ZERO;
        }
        (self.task.window.start + self.budget().mul_f64(end)).saturating_sub(self.timer.elapsed())
    }

    fn budget(&self) -> Duration {
        self.task.window.end.saturating_sub(self.task.window.start)
    }

    /// A cell's claim on the budget; between the task's cells, the lesser of its neighbours'.
    fn weight(&self, cell: Cell) -> f64 {
        self.neighbouring_goals(cell).map(|goal| goal.weight).reduce(f64::min).unwrap_or(1.0)
    }

    /// The goals of its collective at or next below `cell`, and at or next above.
    fn neighbouring_goals(&self, cell: Cell) -> impl Iterator<Item = &Goal> {
        let goals = &self.task.goals;
        let around = goals.range(..=cell).next_back().into_iter().chain(goals.range(cell..).next());
        around.filter(move |(other, _)| other.collective == cell.collective).map(|(_, goal)| goal)
    }

    fn may_run(&self, algorithm: &Candidate, cell: Cell) -> bool {
        self.standings.space.runs(algorithm, cell) && !self.task.exclusions.covers(algorithm)
    }

    fn visits(&self, cell: Cell) -> usize {
        self.standings.race(cell).map_or(0, |race| race.evidence.visits())
    }

    fn collectives(&self) -> Vec<Collective> {
        let mut collectives: Vec<_> = self.task.goals.keys().map(|cell| cell.collective).collect();
        collectives.dedup();
        collectives.retain(|&collective| !self.is_abandoned(collective));
        collectives
    }
}

impl Default for Goal {
    fn default() -> Self {
        Self { weight: 1.0, incumbent: None }
    }
}
