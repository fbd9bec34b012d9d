//! Finds each size's best algorithm within a budget.
//!
//! The search passes over all cells again and again, coarse sizes first. A visit times the
//! baseline, the cell's contenders and some newcomers, so a profile can be written after any
//! visit and a cell's samples are spread over the whole run. Sizes are added between differing
//! winners. The last part of the budget times the winners afresh.

mod budget;
mod confirm;
mod course;
mod evidence;
#[cfg(test)]
mod fake;
mod overall;
mod own;
mod race;
mod rules;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use collsel_algorithms::Collective;

pub use course::Candidate;
pub(crate) use course::Course;
pub(crate) use own::OwnCourse;
pub use rules::{Finding, Winner};

use crate::grid::between;
use crate::{Cell, Error, Proximity, Result, Samples, Timer, Visit};
use budget::{Allowance, scale_cost};
use evidence::BASELINE;
use race::Race;

/// The share of the budget at which racing ends.
const RACE_END: f64 = 0.82;

/// A visit's share of the time assumes this many more passes.
const PASSES_AHEAD: u32 = 6;

/// The least share of the budget that a pass lasts, so that visits lie apart in time.
const MIN_PASS: f64 = 0.008;
const MAX_REST: Duration = Duration::from_millis(500);

/// The visits that a cell gets: before it is bisected; at least; while its champion has
/// challengers; while it lacks a state of the cores that another cell has seen.
const BISECT_VISITS: usize = 3;
const MIN_VISITS: usize = 8;
const CONTESTED_VISITS: usize = 16;
const MAX_VISITS: usize = 32;

/// The visits after which a cell with a clear winner gets no more than its even share of the time.
const CLEAR_VISITS: usize = 3;

/// How many contenders each neighbour sends to a size that is added between them.
const INHERITED: usize = 3;

/// What a search is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Racing candidates.
    Racing,
    /// Timing the winners on fresh samples.
    Confirming,
}

impl Stage {
    /// The spelling in output and measurement files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Racing => "racing",
            Self::Confirming => "confirming",
        }
    }
}

/// What a search found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The rules of each collective that was measured at all.
    pub findings: Vec<Finding>,
    /// The algorithms that gave a wrong result, and where. No rule names them.
    pub wrong: Vec<(Cell, Candidate)>,
    /// The cells that the budget did not reach.
    pub unmeasured: Vec<Cell>,
    /// The cells whose buffers would be too large.
    pub skipped: Vec<Cell>,
}

/// Hears of every visit; an error ends the search.
pub(crate) type Observer<'a> = dyn FnMut(Stage, &Visit, &Samples) -> Result<()> + 'a;

/// Searches `grids`, each of which is one collective's cells in order of size.
pub(crate) fn search(
    timer: &mut dyn Timer,
    course: &dyn Course,
    grids: &[Vec<Cell>],
    budget: Duration,
    observer: &mut Observer<'_>,
) -> Result<Outcome> {
    let mut search = Search {
        timer,
        course,
        budget,
        observer,
        cells: coarse_to_fine(grids),
        races: BTreeMap::new(),
        states: BTreeSet::new(),
        wrong: Vec::new(),
    };
    search.race()?;
    let findings = search.confirm()?;
    let mut unmeasured = grids.concat();
    unmeasured.retain(|cell| !search.measured(cell.collective).any(|race| race.cell == *cell));
    Ok(Outcome { findings, wrong: search.wrong, unmeasured, skipped: Vec::new() })
}

struct Search<'a, 'o> {
    timer: &'a mut dyn Timer,
    course: &'a dyn Course,
    budget: Duration,
    observer: &'a mut Observer<'o>,
    /// In the order of a pass.
    cells: Vec<Cell>,
    races: BTreeMap<Cell, Race>,
    /// The states that the cores have been seen in.
    states: BTreeSet<Proximity>,
    wrong: Vec<(Cell, Candidate)>,
}

impl Search<'_, '_> {
    fn race(&mut self) -> Result<()> {
        loop {
            let start = self.timer.elapsed();
            let open: Vec<Cell> = self.cells.iter().copied().filter(|c| self.is_open(c)).collect();
            let share = self.left(RACE_END) / PASSES_AHEAD / open.len().max(1) as u32;
            let mut visited = false;
            for cell in open {
                let allowance = self.allowance(cell, share, RACE_END);
                if allowance.suffices() {
                    self.visit(cell, allowance)?;
                    visited = true;
                }
            }
            if !visited {
                return Ok(());
            }
            let pass = self.timer.elapsed() - start;
            if self.left(RACE_END) > pass * BISECT_VISITS as u32 {
                self.bisect();
            }
            self.end_pass(start, RACE_END);
        }
    }

    fn is_open(&self, cell: &Cell) -> bool {
        let Some(race) = self.races.get(cell) else { return true };
        let lacks =
            |visits| self.states.iter().any(|&state| race.evidence.visits_in(state) < visits);
        let had_share = race.spent > self.budget.mul_f64(RACE_END / self.cells.len() as f64);
        let wanted = match (lacks(3), race.is_contested()) {
            (_, false) if had_share && !lacks(1) => CLEAR_VISITS,
            (true, _) => MAX_VISITS,
            (false, true) => CONTESTED_VISITS,
            (false, false) => MIN_VISITS,
        };
        let visits = race.evidence.visits();
        visits == 0 || race.untried() > 0 || (visits < wanted && !race.contenders().is_empty())
    }

    fn visit(&mut self, cell: Cell, allowance: Allowance) -> Result<()> {
        let start = self.timer.elapsed();
        let finalists = match self.course.has_one_rule(cell.collective) {
            true => overall::finalists(&self.measured(cell.collective).collect::<Vec<_>>()),
            false => Vec::new(),
        };
        let mut race = self.races.remove(&cell).unwrap_or_else(|| {
            let until = self.timer.elapsed() + allowance.share;
            let has_time = || self.timer.elapsed() < until;
            self.open(cell, self.course.candidates(cell, &has_time))
        });
        let mut field = vec![BASELINE];
        field.extend(race.contenders().into_iter().take(allowance.contenders()));
        let count = allowance.newcomers(field.len());
        field.extend(race.newcomers(count, &self.neighbours(cell), self.course));
        for finalist in finalists.iter().filter(|finalist| self.course.runs(finalist, cell)) {
            let entrant = race.enter(finalist, self.course);
            field.extend((!field.contains(&entrant)).then_some(entrant));
        }

        let algorithms: Vec<_> = field.iter().map(|&e| race.algorithm(e).clone()).collect();
        let allowance = Allowance { left: self.left(RACE_END), ..allowance };
        let (samples, call_cost) = self.time(Stage::Racing, cell, &algorithms, allowance)?;
        race.evidence.record(samples.proximity(), &field, &samples.times_us);
        race.call_cost = Some(call_cost);
        race.spent += self.timer.elapsed() - start;
        race.judge();
        self.races.insert(cell, race);
        samples.wrong.iter().try_for_each(|&index| self.strike(cell, &algorithms[index]))
    }

    fn open(&self, cell: Cell, waiting: Vec<(Candidate, f64)>) -> Race {
        let baseline = self.baseline(cell.collective);
        let mut race = Race::new(cell, baseline, waiting);
        for (_, algorithm) in self.wrong.iter().filter(|(c, _)| c.collective == cell.collective) {
            race.strike(algorithm, self.course);
        }
        race
    }

    /// Rules out an algorithm at every size. Without native, the collective's races start again.
    fn strike(&mut self, cell: Cell, algorithm: &Candidate) -> Result<()> {
        let was_baseline = *algorithm == self.baseline(cell.collective);
        self.wrong.push((cell, algorithm.clone()));
        if was_baseline {
            self.races.retain(|other, _| other.collective != cell.collective);
        }
        let baseline = self.baseline(cell.collective);
        if self.is_wrong(&baseline) {
            return Err(Error::Failed(format!(
                "{cell}: {baseline} gave a wrong result, and nothing can stand in for it; \
                 `collsel verify` shows the cases that fail"
            )));
        }
        for race in self.races.values_mut().filter(|r| r.cell.collective == cell.collective) {
            race.strike(algorithm, self.course);
        }
        Ok(())
    }

    /// Adds a size between each two whose winners differ, for their contenders to race at.
    fn bisect(&mut self) {
        let mut added = Vec::new();
        for collective in Collective::ALL {
            let races: Vec<&Race> = self.measured(collective).collect();
            let choices = rules::merge(&races, self.course);
            for (pair, choices) in races.windows(2).zip(choices.windows(2)) {
                let ready = pair.iter().all(|race| race.evidence.visits() >= BISECT_VISITS);
                let cell = between(pair[0].cell.bytes, pair[1].cell.bytes)
                    .map(|bytes| Cell { collective, bytes })
                    .filter(|cell| ready && choices[0] != choices[1] && !self.cells.contains(cell));
                let Some(cell) = cell else { continue };
                let contenders = pair.iter().flat_map(|race| {
                    race.contenders().into_iter().take(INHERITED).map(|e| race.algorithm(e))
                });
                let heirs = choices.iter().chain(contenders).filter(|h| self.course.runs(h, cell));
                added.push(self.open(cell, heirs.map(|heir| (heir.clone(), 0.0)).collect()));
            }
        }
        self.cells.extend(added.iter().map(|race| race.cell));
        self.races.extend(added.into_iter().map(|race| (race.cell, race)));
    }

    /// Makes a visit; also returns what a call cost.
    fn time(
        &mut self,
        stage: Stage,
        cell: Cell,
        algorithms: &[Candidate],
        allowance: Allowance,
    ) -> Result<(Samples, Duration)> {
        let visit = allowance.visit(cell, algorithms.iter().map(Into::into).collect());
        let start = self.timer.elapsed();
        let samples = self.timer.visit(&visit)?;
        let blocks = samples.times_us.iter().map(Vec::len).sum::<usize>() / visit.timed_calls;
        let calls = blocks.max(1) * (visit.warm_up_calls + visit.timed_calls);
        let call_cost = (self.timer.elapsed() - start) / calls as u32;
        self.states.insert(samples.proximity());
        (self.observer)(stage, &visit, &samples)?;
        Ok((samples, call_cost))
    }

    /// A call's cost is the cell's own, or else follows from the nearest size that has one.
    fn allowance(&self, cell: Cell, share: Duration, end: f64) -> Allowance {
        const FIRST_GUESS: Duration = Duration::from_micros(100);
        let distance = |other: Cell| {
            let octaves = (other.bytes + 1).ilog2().abs_diff((cell.bytes + 1).ilog2());
            (other.collective != cell.collective, octaves, other.bytes.abs_diff(cell.bytes))
        };
        let known = self.races.values().filter_map(|race| Some((race.cell, race.call_cost?)));
        let (cost, bytes) = (known.min_by_key(|&(other, _)| distance(other)))
            .map_or((FIRST_GUESS, 0), |(other, cost)| (cost, other.bytes));
        Allowance { share, call_cost: scale_cost(cost, bytes, cell.bytes), left: self.left(end) }
    }

    fn end_pass(&mut self, start: Duration, end: f64) {
        let next = start + self.budget.mul_f64(MIN_PASS);
        let rest = next.saturating_sub(self.timer.elapsed()).min(self.left(end));
        self.timer.rest(rest.min(MAX_REST));
    }

    /// The time until the share `end` of the budget is spent.
    fn left(&self, end: f64) -> Duration {
        self.budget.mul_f64(end).saturating_sub(self.timer.elapsed())
    }

    fn baseline(&self, collective: Collective) -> Candidate {
        Some(self.course.baseline(collective))
            .filter(|baseline| !self.is_wrong(baseline))
            .unwrap_or_else(|| self.course.stand_in(collective))
    }

    fn is_wrong(&self, algorithm: &Candidate) -> bool {
        self.wrong.iter().any(|(_, wrong)| wrong == algorithm)
    }

    /// The races of `collective` that have evidence, in order of size.
    fn measured(&self, collective: Collective) -> impl DoubleEndedIterator<Item = &Race> {
        let own = move |race: &&Race| race.cell.collective == collective;
        self.races.values().filter(own).filter(|race| race.evidence.visits() > 0)
    }

    fn neighbours(&self, cell: Cell) -> Vec<&Race> {
        let below = self.measured(cell.collective).rfind(|race| race.cell.bytes < cell.bytes);
        let above = self.measured(cell.collective).find(|race| race.cell.bytes > cell.bytes);
        below.into_iter().chain(above).collect()
    }
}

/// Every fourth size of all grids, then every second and the last, then the rest; cheap ones first.
fn coarse_to_fine(grids: &[Vec<Cell>]) -> Vec<Cell> {
    let mut cells = Vec::new();
    for grid in grids {
        let level = |index: usize| match index % 4 {
            0 => 0,
            2 => 1,
            _ if index + 1 == grid.len() => 1,
            _ => 2,
        };
        cells.extend(grid.iter().enumerate().map(|(index, &cell)| (level(index), cell)));
    }
    cells.sort_by_key(|&(level, cell)| (level, cell.bytes));
    cells.into_iter().map(|(_, cell)| cell).collect()
}
