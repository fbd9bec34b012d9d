//! Who takes part in the next visit for a question.

use std::collections::BTreeSet;
use std::time::Duration;

use super::costs::LEAST_CALLS;
use super::{MOST_VISITS, Question, Search};
use crate::grid::{between, round_sizes};
use crate::model::Pick;
use crate::{Candidate, Cell, Criteria, Estimate, Habit, Race, Stage, TimedCandidate};

/// A candidate that is expected to take this many times as long as the leader is tried only where that
/// is cheap.
const FAR_BEHIND: f64 = 2.0;

/// However dear the calls, a visit takes this many rivals and as many newcomers, so that a race moves on.
const LEAST_ENTRANTS: usize = 3;

impl Search {
    /// The cell and the candidates of a visit that takes about its `share`; `None` if none would help.
    pub(super) fn lineup(
        &mut self,
        stage: Stage,
        at: Cell,
        share: Duration,
    ) -> Option<(Cell, Vec<TimedCandidate>)> {
        let (cell, candidates) = match stage {
            Stage::Bisecting => self.duel(at)?,
            Stage::Confirming => (at, self.confirmation(at)?),
            _ if self.task.is_exhaustive => (at, self.everyone(at)?),
            _ => (at, self.heat(at, self.costs.calls_in(at, share) / LEAST_CALLS as f64)?),
        };
        Some((cell, candidates.iter().map(TimedCandidate::from).collect()))
    }

    /// The leader, those that may yet beat it, and the most promising newcomers, as far as there is
    /// `room` for calls like the leader's.
    pub(super) fn heat(&mut self, cell: Cell, mut room: f64) -> Option<Vec<Candidate>> {
        let Criteria { confidence, least_gain, .. } = self.task.criteria;
        self.standings.open(cell);
        let newcomers = self.newcomers(cell);
        let race = self.standings.race(cell).expect("it is open");
        let mut rivals = Vec::from_iter(race.timed().filter_map(|index| {
            let hope = race.loss(index).map_or(f64::MIN, |loss| loss.lower(confidence));
            (hope < -least_gain && race.may_win(index, self.task.criteria)).then_some((hope, index))
        }));
        rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        rivals.truncate(LEAST_ENTRANTS.max(room as usize / 2));
        let is_unsure = |it: Estimate| it.upper(confidence) > least_gain;
        let needs_baseline =
            race.against_baseline(race.leader, self.proximity).is_none_or(is_unsure);
        let mut indices = vec![race.leader];
        if race.visits() < MOST_VISITS {
            indices.extend(
                rivals.iter().map(|it| it.1).chain(needs_baseline.then_some(Race::BASELINE)),
            );
            // The leader may yet fail in a habit or a state of the cores that it has not met.
            let is_untried =
                needs_baseline || race.visits_of(race.leader) < self.standings.space.habits().len();
            indices.extend(
                front_runners(race).into_iter().find(|&it| it != race.leader && is_untried),
            );
        }
        room -= indices.len() as f64;
        let (race, space) = self.standings.open(cell);
        let mut entered = 0;
        for (loss, candidate) in newcomers {
            let is_close = loss < FAR_BEHIND.ln();
            let cost = loss.exp().max(1.0);
            let least = if is_close { LEAST_ENTRANTS } else { usize::from(race.visits() == 0) };
            if entered < least || cost <= room {
                let index = race.enter(&candidate, space);
                if !indices.contains(&index) {
                    (room, entered) = (room - cost, entered + 1);
                    indices.push(index);
                }
            }
        }
        let mut seen = BTreeSet::new();
        indices.retain(|&index| seen.insert(index));
        (indices.len() > 1)
            .then(|| indices.into_iter().map(|it| race.candidate(it).clone()).collect())
    }

    /// The candidates that are yet to be timed in `cell`, each with the log loss to expect of it, the most
    /// promising first. The leaders of the other sizes come before all, or rules could not be merged.
    fn newcomers(&mut self, cell: Cell) -> Vec<(f64, Candidate)> {
        let mut waiting = self.question(cell).waiting.take().unwrap_or_else(|| self.offered(cell));
        let (race, space) =
            (self.standings.race(cell).expect("it is open"), &*self.standings.space);
        let is_new = |it: &Candidate| {
            race.index_of(it, space).is_none_or(|it| race.visits_of(it) == 0 && !race.is_struck(it))
        };
        waiting.retain(is_new);
        // The leader may be no more than the incumbent, and far behind at the other sizes.
        let lead =
            self.carried_loss(race.candidate(race.leader), race).map_or(0.0, |loss| loss.max(0.0));
        let guess = |it: Candidate| Some((self.guess(&it, race)? - lead, it));
        let (below, above) = self.standings.around(cell);
        let leaders = below.chain(above).map(|race| race.candidate(race.leader).clone());
        let mut ranked = Vec::from_iter(
            leaders.filter(|it| self.standings.may_run(it, cell) && is_new(it)).filter_map(guess),
        );
        if space.has_one_rule(cell.collective) {
            ranked.iter_mut().for_each(|it| it.0 = 0.0);
        }
        let invited = ranked.len();
        ranked.extend(waiting.iter().cloned().filter_map(guess));
        ranked[invited..].sort_by(|a, b| a.0.total_cmp(&b.0));
        self.question(cell).waiting = Some(waiting);
        ranked
    }

    fn offered(&self, cell: Cell) -> Vec<Candidate> {
        let mut candidates = self.standings.space.candidates(cell);
        candidates.retain(|it| !self.standings.exclusions.covers(it));
        candidates
    }

    /// The log loss to expect of a candidate. `None` for one with transport settings that is known at no
    /// size, until its plain form has been timed.
    fn guess(&self, candidate: &Candidate, race: &Race) -> Option<f64> {
        let space = &*self.standings.space;
        // What nothing speaks for or against goes after the close ones, and before the hopeless.
        let unknown = FAR_BEHIND.ln() / 2.0;
        self.carried_loss(candidate, race).or_else(|| match candidate.plain() {
            Some(plain) => {
                Some(race.loss(race.index_of(&plain, space)?)?.centre.max(0.0) + unknown)
            }
            None => Some(space.modelled_loss(candidate, race.cell).unwrap_or(unknown)),
        })
    }

    /// A candidate's loss at the nearest size on its better side, moved as the cost model expects, or as
    /// it has been catching up.
    fn carried_loss(&self, candidate: &Candidate, race: &Race) -> Option<f64> {
        let space = &*self.standings.space;
        let loss_in = |race: &Race, candidate| race.loss(race.index_of(candidate, space)?);
        let modelled = space.modelled_loss(candidate, race.cell);
        let carried = |side: &mut dyn Iterator<Item = &Race>| {
            let octaves = |other: &Race| {
                (other.cell.bytes.max(1) as f64 / race.cell.bytes.max(1) as f64).log2()
            };
            let mut points =
                side.take(3).filter_map(|other| Some((other, loss_in(other, candidate)?.centre)));
            let ((near, loss), next) = (points.next()?, points.next());
            let trend = next.map_or(0.0, |(far, before)| {
                (loss - before) * octaves(near) / (octaves(far) - octaves(near))
            });
            let modelled = modelled
                .zip(space.modelled_loss(candidate, near.cell))
                .map_or(0.0, |it| it.0 - it.1);
            Some(loss + if trend < 0.0 { trend.min(modelled) } else { modelled })
        };
        let (mut below, mut above) = self.standings.around(race.cell);
        carried(&mut below).into_iter().chain(carried(&mut above)).reduce(f64::min)
    }

    /// Adds a size between `cell` and a neighbour whose leader clearly differs, where a third may win.
    pub(super) fn subdivide(&mut self, cell: Cell) {
        let (standings, mut added) = (&self.standings, Vec::new());
        let ((below, above), Some(race)) = (standings.around(cell), standings.race(cell)) else {
            return;
        };
        for pair in below.take(1).map(|it| [it, race]).chain(above.take(1).map(|it| [race, it])) {
            let trails = |own: &Race, other: &Race| {
                let loss = standings.compare_in(
                    other,
                    own.candidate(own.leader),
                    other.candidate(other.leader),
                );
                loss.is_some_and(|it| {
                    it.lower(self.task.criteria.confidence) > self.task.criteria.least_gain
                })
            };
            let [low, high] = pair.map(|race| race.cell);
            let Some(middle) = between(low.bytes, high.bytes).map(|bytes| Cell { bytes, ..cell })
            else {
                continue;
            };
            if standings.are_neighbours(low, high)
                && trails(pair[0], pair[1])
                && trails(pair[1], pair[0])
            {
                let names = |race: &Race| {
                    Vec::from_iter(
                        front_runners(race).into_iter().map(|it| race.candidate(it).clone()),
                    )
                };
                let mut waiting = pair.map(names).concat();
                waiting.retain(|it| self.standings.may_run(it, middle));
                let weight =
                    self.goals_around(middle).map(|goal| goal.weight).fold(f64::MAX, f64::min);
                added.push((
                    middle,
                    Question { weight, waiting: Some(waiting), ..Question::default() },
                ));
            }
        }
        for (middle, question) in added {
            self.questions.entry(middle).or_insert(question);
            self.strike_excluded(middle);
        }
    }

    /// Every candidate, until each habit has had its visit. Across nodes the network sets the pace,
    /// so no cell would show what a setting of shared memory does.
    fn everyone(&mut self, cell: Cell) -> Option<Vec<Candidate>> {
        let mut offered = self.offered(cell);
        let (race, space) = self.standings.open(cell);
        offered.retain(|it| it.plain().is_none() || !space.habits().contains(&Habit::Dealt));
        let mut indices = Vec::from_iter(
            [Race::BASELINE, race.leader]
                .into_iter()
                .chain(offered.iter().map(|it| race.enter(it, space))),
        );
        indices.sort_unstable();
        indices.dedup();
        indices.retain(|&index| !race.is_struck(index));
        let is_open = indices.len() > 1 && race.visits() < space.habits().len();
        is_open.then(|| indices.into_iter().map(|it| race.candidate(it).clone()).collect())
    }

    /// The size at which two winners would narrow their crossover most, while a round one is in doubt:
    /// the least visited of the best guess, and those halfway from there to either end.
    fn duel(&self, at: Cell) -> Option<(Cell, Vec<Candidate>)> {
        let Question { picks, attempts, .. } = &self.questions[&at];
        let [below, above] = &picks[..] else { unreachable!("a crossover has two winners") };
        (*attempts < 2 * MOST_VISITS && self.standings.meet(below, above)).then_some(())?;
        let pair = vec![below.algorithm.clone(), above.algorithm.clone()];
        let crossover = self.standings.crossover(below, above);
        let low = at.bytes.max(*crossover.interval_bytes.start());
        let high = above.first().bytes.min(*crossover.interval_bytes.end());
        let cells = round_sizes(low, high - 1).map(|bytes| Cell { bytes, ..at });
        let cells = Vec::from_iter(
            cells.filter(|&cell| pair.iter().all(|it| self.standings.may_run(it, cell))),
        );
        let last = cells.len().checked_sub(1)?;
        let guess = cells.partition_point(|cell| cell.bytes < crossover.bytes).min(last);
        let choices = [guess, guess / 2, (guess + last).div_ceil(2)].map(|index| cells[index]);
        Some((choices.into_iter().min_by_key(|&cell| self.standings.duel_visits(cell))?, pair))
    }

    /// The winner, the baseline and the incumbent, until each habit has had two visits, or more while the gain is in doubt. Native and what
    /// the program ran are there to show the gain.
    pub(super) fn confirmation(&mut self, cell: Cell) -> Option<Vec<Candidate>> {
        let Pick { algorithm, .. } = self.questions[&cell].picks[0].clone();
        let traced = self.task.goals.get(&cell).and_then(|goal| goal.traced.clone());
        let traced = traced.filter(|it| it.is_native() || self.standings.may_run(it, cell));
        let (baseline, native) =
            (self.standings.baseline(cell.collective), Candidate::native(cell.collective));
        let mut candidates = vec![algorithm, baseline, self.standings.incumbent(cell), native];
        candidates.extend(traced);
        // The baseline does not keep a size by a few visits, which a stall may have spoilt.
        if let Some(race) = self.standings.race(cell).filter(|_| candidates[0] == candidates[1]) {
            let is_open = |&it: &usize| {
                it != Race::BASELINE
                    && race.compare(it, Race::BASELINE).is_some_and(|it| {
                        race.visits() < LEAST_ENTRANTS
                            || it.lower(self.task.criteria.confidence)
                                < -self.task.criteria.least_gain
                    })
            };
            candidates.extend(
                front_runners(race).into_iter().find(is_open).map(|it| race.candidate(it).clone()),
            );
        }
        candidates.retain(|it| !self.standings.is_struck(it));
        let ((race, space), mut seen) = (self.standings.open(cell), BTreeSet::new());
        candidates.retain(|it| seen.insert(race.enter(it, space)));
        let winner = race.index_of(candidates.first()?, space)?;
        let Criteria { confidence, least_gain, .. } = self.task.criteria;
        let gain = race.compare(winner, race.index_of(candidates.get(1)?, space)?);
        let is_in_doubt =
            gain.is_some_and(|it| it.margin(confidence) > it.centre.abs().max(least_gain));
        let visits = if is_in_doubt {
            2 * MOST_VISITS
        } else {
            (2 * space.habits().len()).max(MOST_VISITS / 3)
        };
        let is_open = race.fresh_visits_of(winner) < visits;
        is_open.then_some(candidates)
    }
}

/// The leader of a race, and those next behind it.
pub(super) fn front_runners(race: &Race) -> Vec<usize> {
    let mut ranked =
        Vec::from_iter(race.timed().filter_map(|it| Some((race.loss(it)?.centre, it))));
    ranked.retain(|it| !race.is_struck(it.1));
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().take(1 + LEAST_ENTRANTS).map(|it| it.1).collect()
}
