//! What to time next on one layout, within a budget.
//!
//! Racing eliminates each cell's candidates until one is left, bisecting narrows the crossovers, and
//! confirming times the winners afresh. Rules can be written at any time.

mod costs;
mod lineup;
mod program;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use collsel_algorithms::Collective;

pub use costs::Costs;

use crate::model::Pick;
use crate::{Candidate, Cell, Criteria, Estimate, Exclusions, Finding, Observation, Proximity};
use crate::{Samples, SearchSpace, Stage, Standings, Visit};

/// The stages, and the share of the budget at which each ends. The rest is for a call that stalls.
const STAGES: [(Stage, f64); 3] =
    [(Stage::Racing, 0.66), (Stage::Bisecting, 0.76), (Stage::Confirming, 0.98)];

/// The most visits that one question gets. They are spread over the budget, and sized to fit it.
const MOST_VISITS: usize = 30;

/// Visits to one cell lie at most this far apart for the sake of spreading them.
const MOST_PAUSE: Duration = Duration::from_millis(500);

/// What to search.
#[derive(Default)]
pub struct Task {
    /// The cells.
    pub goals: BTreeMap<Cell, Goal>,
    /// The stretch of the caller's clock that the search may use.
    pub window: Range<Duration>,
    /// What is asked of the evidence.
    pub criteria: Criteria,
    /// What is never run.
    pub exclusions: Exclusions,
    /// Whether to time everything everywhere, and take the fastest.
    pub is_exhaustive: bool,
    /// The visits of an earlier launch.
    pub earlier: Vec<Observation>,
    /// The candidates that it had to rule out.
    pub struck: Vec<Candidate>,
}

/// Why a cell is measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    /// Its claim on the budget, relative to the other cells'.
    pub weight: f64,
    /// What the user's program ran there.
    pub traced: Option<Candidate>,
}

/// What a search asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// This visit, whose samples it is then [told](Search::tell).
    Time(Stage, Visit),
    /// A pause, so that the next samples do not share the last ones' slowdown.
    Rest(Duration),
}

/// What a search has found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The rules, by collective and size.
    pub findings: Vec<Finding>,
    /// The cells that the budget did not reach.
    pub unmeasured: Vec<Cell>,
    /// The cells whose visits support no rule.
    pub unsupported: Vec<Cell>,
    /// The cells of the collectives in which neither native nor its stand-in may run.
    pub abandoned: Vec<Cell>,
    /// In each traced cell, the time of what the program ran, and what will run against that.
    pub gains: BTreeMap<Cell, (f64, Estimate)>,
}

/// A search on one layout.
pub struct Search {
    task: Task,
    standings: Standings,
    costs: Costs,
    /// An index into [`STAGES`].
    stage: usize,
    questions: BTreeMap<Cell, Question>,
    /// The question that the last visit was for, and when that was asked.
    asked: Option<(Cell, Duration)>,
    /// The state of the cores in the last visit.
    proximity: Proximity,
}

/// Something that a stage has to find out, at a cell or just above it.
#[derive(Default)]
struct Question {
    weight: f64,
    attempts: usize,
    spent: Duration,
    /// When it may next be visited.
    due: Duration,
    /// Whether a visit would add nothing, as things stand.
    is_settled: bool,
    /// In racing, the candidates that have not entered; `None` until they are listed.
    waiting: Option<Vec<Candidate>>,
    /// In later stages, the winner here and that of the next greater size.
    picks: Vec<Pick>,
}

impl Search {
    /// A search that has taken in what the user and an earlier launch have settled.
    pub fn new(space: Box<dyn SearchSpace>, mut task: Task) -> Self {
        if task.is_exhaustive {
            task.criteria = Criteria { least_gain: 0.0, rule_cost: 0.0, ..task.criteria };
        }
        let (earlier, struck) = (std::mem::take(&mut task.earlier), task.struck.clone());
        let question = |(&cell, goal): (&Cell, &Goal)| {
            (cell, Question { weight: goal.weight, ..Question::default() })
        };
        let mut standings = Standings::new(space, task.criteria);
        standings.exclusions = std::mem::take(&mut task.exclusions);
        let mut search = Self {
            standings,
            questions: task.goals.iter().map(question).collect(),
            task,
            costs: Costs::default(),
            stage: 0,
            asked: None,
            proximity: Proximity::Unknown,
        };
        let cells = Vec::from_iter(search.questions.keys().copied());
        cells.into_iter().for_each(|cell| search.strike_excluded(cell));
        struck.iter().for_each(|candidate| search.strike(candidate));
        search.recall(earlier);
        search
    }

    /// What to do next, at the time `now`; `None` once the search has ended.
    pub fn ask(&mut self, now: Duration) -> Option<Step> {
        loop {
            let (stage, end) = *STAGES.get(self.stage)?;
            let end = if self.task.is_exhaustive { 1.0 } else { end };
            let left = (self.task.window.start + self.budget().mul_f64(end)).saturating_sub(now);
            let open = Vec::from_iter(self.open_questions(left));
            let due = open.iter().filter(|it| it.1.due <= now).min_by(|a, b| a.2.total_cmp(&b.2));
            let Some(&(at, question, _)) = due else {
                match open.iter().map(|it| it.1.due - now).min().filter(|&pause| pause < left) {
                    Some(pause) => return Some(Step::Rest(pause)),
                    None => self.next_stage(),
                }
                continue;
            };
            let total: f64 = self.questions.values().map(|it| it.weight).sum();
            let share = self.budget().mul_f64(question.weight / total / MOST_VISITS as f64);
            let Some((cell, candidates)) = self.lineup(stage, at, share) else {
                self.question(at).is_settled = true;
                continue;
            };
            self.asked = Some((at, now));
            let (habits, visit) =
                (self.standings.space.habits(), self.costs.visit(cell, candidates, share, left));
            let visits = match stage {
                Stage::Bisecting => self.standings.duel_visits(cell),
                _ => self.standings.race(cell).map_or(0, |race| race.visits()),
            };
            // Neighbouring sizes start with different habits, so a rule's few visits see them all.
            let habit = habits[(visits + cell.bytes.max(1).ilog2() as usize / 2) % habits.len()];
            let timed_calls = if self.task.is_exhaustive { 3 } else { visit.timed_calls };
            let visit = match self.task.is_exhaustive {
                true => Visit { rounds: 1, warm_up_calls: 1, limit: left, ..visit },
                false => visit,
            };
            return Some(Step::Time(
                stage,
                Visit { habit, number: visits, first: visits, timed_calls, ..visit },
            ));
        }
    }

    /// Takes the samples of the visit that was asked for, which ended at `now`. A candidate whose
    /// result was wrong is ruled out.
    ///
    /// # Panics
    /// If no visit was asked for.
    pub fn tell(&mut self, visit: &Visit, samples: &Samples, now: Duration) {
        let (at, start) = self.asked.take().expect("a visit was asked for");
        let (stage, pause) =
            (STAGES[self.stage].0, (self.budget() / (4 * MOST_VISITS) as u32).min(MOST_PAUSE));
        self.costs.learn(visit, samples, now.saturating_sub(start));
        let question = self.question(at);
        (question.attempts, question.due) = (question.attempts + 1, start + pause);
        question.spent += now.saturating_sub(start);
        let baseline = self.standings.baseline(at.collective);
        for &index in &samples.wrong {
            self.strike(&Candidate::named(at.collective, &visit.candidates[index].name()));
        }
        let observation = Observation::new(stage, visit, samples);
        let Some(observation) = observation.filter(|_| !self.standings.is_struck(&baseline)) else {
            return;
        };
        let leader = |search: &Self| {
            search.standings.race(visit.cell).map(|race| (race.leader, race.timed().count()))
        };
        let before = leader(self);
        self.standings.tell(&observation);
        if stage == Stage::Racing && !self.task.is_exhaustive {
            let has_moved =
                std::mem::replace(&mut self.proximity, observation.proximity) != self.proximity;
            let has_news = leader(self) != before;
            self.reopen(|cell| has_moved || (has_news && cell.collective == at.collective));
            self.subdivide(visit.cell);
        }
    }

    /// The rules so far.
    pub fn findings(&self) -> Vec<Finding> {
        self.collectives().into_iter().flat_map(|it| self.standings.findings(it)).collect()
    }

    /// The rules so far, and what became of each goal.
    pub fn outcome(&self) -> Outcome {
        let mut outcome = Outcome { findings: self.findings(), ..Outcome::default() };
        let picks = Vec::from_iter(
            self.collectives().into_iter().flat_map(|it| self.standings.supported(it)),
        );
        for (&cell, goal) in &self.task.goals {
            let pick = picks.iter().find(|pick| pick.cells.contains(&cell));
            match pick {
                Some(_) => {}
                None if self.is_abandoned(cell.collective) => outcome.abandoned.push(cell),
                None if self.costs.knows(cell) => outcome.unsupported.push(cell),
                None => outcome.unmeasured.push(cell),
            }
            let gain = |traced: &Candidate| {
                let algorithm =
                    pick.map_or_else(|| self.standings.incumbent(cell), |it| it.algorithm.clone());
                let race = self.standings.race(cell)?;
                let before_us = race.time_us(race.index_of(traced, &*self.standings.space)?)?;
                Some((
                    cell,
                    (
                        before_us,
                        self.standings.gain(&Pick { algorithm, cells: vec![cell] }, traced)?,
                    ),
                ))
            };
            outcome.gains.extend(goal.traced.as_ref().and_then(gain));
        }
        outcome
    }

    /// The questions that could get a visit, each with its place in the queue.
    ///
    /// Visits go in proportion to weight over the root of cost, as in Neyman's allocation.
    /// A size waits until the one below it has shown what it may cost.
    fn open_questions(&self, left: Duration) -> impl Iterator<Item = (Cell, &Question, f64)> {
        let mut blocked = None;
        self.questions.iter().filter_map(move |(&cell, question)| {
            (blocked != Some(cell.collective) && !question.is_settled).then_some(())?;
            blocked = (!self.costs.knows(cell)).then_some(cell.collective);
            let least = self.costs.least_visit(cell);
            let place = (question.attempts as f64 + 1.0) * (question.spent + least).as_secs_f64()
                / question.weight.powi(2);
            (least < left && !self.is_abandoned(cell.collective)).then_some((cell, question, place))
        })
    }

    fn next_stage(&mut self) {
        // Fresh samples may have overturned a winner, whose successor needs its own.
        let repeats = STAGES[self.stage].0 == Stage::Confirming
            && self.questions.values().any(|it| it.attempts > 0);
        self.stage =
            if self.task.is_exhaustive { STAGES.len() } else { self.stage + usize::from(!repeats) };
        let Some(&(stage, _)) = STAGES.get(self.stage) else { return };
        self.questions.clear();
        for collective in self.collectives() {
            let picks = self.standings.picks(collective, |_| true);
            let mut ask = |cell, picks: &[Pick]| {
                let weight =
                    self.goals_around(cell).map(|goal| goal.weight).fold(f64::MAX, f64::min);
                self.questions
                    .insert(cell, Question { weight, picks: picks.into(), ..Question::default() });
            };
            match stage {
                Stage::Bisecting => picks.windows(2).for_each(|pair| ask(pair[0].last(), pair)),
                _ => picks
                    .chunks(1)
                    .for_each(|pick| pick[0].cells.iter().for_each(|&cell| ask(cell, pick))),
            }
        }
    }

    fn recall(&mut self, mut earlier: Vec<Observation>) {
        // Fresh samples were of that launch's winners.
        earlier
            .retain(|it| it.stage != Stage::Confirming && self.goals_around(it.cell).count() == 2);
        for visit in &mut earlier {
            let (cell, baseline) = (visit.cell, self.standings.baseline(visit.cell.collective));
            let stays = |it: &Candidate| *it == baseline || self.standings.may_run(it, cell);
            if visit.series.first().is_some_and(|it| !stays(&it.0)) {
                visit.control_us.clear();
            }
            visit.series.retain(|it| stays(&it.0));
            self.costs.recall(visit);
        }
        self.standings.replay(earlier);
        for (&cell, question) in &mut self.questions {
            question.attempts = self.standings.race(cell).map_or(0, |race| race.visits());
        }
    }

    fn strike(&mut self, candidate: &Candidate) {
        let collective = candidate.collective();
        self.standings.strike(candidate);
        let baseline = self.standings.baseline(collective);
        if self.standings.exclusions.covers(&baseline) && !self.standings.is_struck(&baseline) {
            self.standings.strike(&baseline);
        }
        for (_, question) in self.questions.iter_mut().filter(|it| it.0.collective == collective) {
            (question.waiting, question.is_settled) = (None, false);
        }
    }

    /// Rules out the excluded candidates that would enter a race unasked.
    fn strike_excluded(&mut self, cell: Cell) {
        let (native, baseline) =
            (Candidate::native(cell.collective), self.standings.baseline(cell.collective));
        for candidate in [native, baseline, self.standings.incumbent(cell)] {
            if self.standings.exclusions.covers(&candidate) && !self.standings.is_struck(&candidate)
            {
                self.strike(&candidate);
            }
        }
    }

    fn reopen(&mut self, is_affected: impl Fn(Cell) -> bool) {
        self.questions
            .iter_mut()
            .filter(|it| is_affected(*it.0))
            .for_each(|it| it.1.is_settled = false);
    }

    /// Whether there is nothing left to hold the candidates against.
    fn is_abandoned(&self, collective: Collective) -> bool {
        self.standings.is_struck(&self.standings.baseline(collective))
    }

    fn budget(&self) -> Duration {
        self.task.window.end.saturating_sub(self.task.window.start)
    }

    fn question(&mut self, cell: Cell) -> &mut Question {
        self.questions.get_mut(&cell).expect("a question of this stage")
    }

    /// The goals of its collective at or next below `cell`, and at or next above.
    fn goals_around(&self, cell: Cell) -> impl Iterator<Item = &Goal> {
        let goals = &self.task.goals;
        let around = goals.range(..=cell).next_back().into_iter().chain(goals.range(cell..).next());
        around.filter(move |(other, _)| other.collective == cell.collective).map(|(_, goal)| goal)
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
        Self { weight: 1.0, traced: None }
    }
}
