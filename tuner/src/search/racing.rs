//! The first stage of a search: in each cell, candidates race until one is left.

use std::collections::BTreeMap;
use std::time::Duration;

use super::budget::Allowance;
use super::queue::Queue;
use super::{Search, Stage};
use crate::grid::between;
use crate::judge::{BASELINE, Race, SURE, best_overall};
use crate::search_space::Candidate;
use crate::{Cell, Result, Visit};

/// The share of the budget at which racing ends.
const RACE_END: f64 = 0.76;

/// A visit's share of the time assumes this many more passes.
const PASSES_AHEAD: f64 = 6.0;

/// The visits that a cell gets: before a size is added next to it; at least; while its champion
/// may yet be beaten; while it lacks a state of the cores that another cell has seen.
const SUBDIVIDE_VISITS: usize = 3;
const MIN_VISITS: usize = 8;
const CONTESTED_VISITS: usize = 24;
const MAX_VISITS: usize = 32;

/// The visits after which a cell with a clear winner gets no more than its even share of the time.
const CLEAR_VISITS: usize = 3;

/// How many leading candidates each neighbour sends to a size that is added between them.
const INHERITED: usize = 3;

/// A baseline that is surely this far behind, as a log ratio, is too dear to time again.
const OUTCLASSED: f64 = 0.4;

/// How a cell's race is getting on.
#[derive(Default)]
struct Track {
    /// `None` until the first visit.
    queue: Option<Queue>,
    spent: Duration,
    /// The winners of other sizes that must be timed here too, or rules could not be merged.
    invited: Vec<Candidate>,
}

impl Search<'_, '_> {
    pub(super) fn race(&mut self) -> Result<()> {
        let mut cells = self.coarse_to_fine();
        let mut tracks: BTreeMap<Cell, Track> = BTreeMap::new();
        loop {
            let start = self.timer.elapsed();
            self.invite(&mut tracks);
            let even = self.budget().mul_f64(RACE_END / self.total_weight(&cells));
            let is_open = |cell: &Cell| {
                tracks.get(cell).is_none_or(|track| {
                    self.is_open(*cell, track, track.spent > even.mul_f64(self.weight(*cell)))
                })
            };
            let open = self.in_turn(cells.iter().copied().filter(is_open).collect(), &tracks);
            let share = self.left(RACE_END).div_f64(PASSES_AHEAD * self.total_weight(&open));
            let mut visited = false;
            for cell in open {
                let allowance = self.allowance(cell, share.mul_f64(self.weight(cell)), RACE_END);
                if allowance.suffices() {
                    self.visit(cell, tracks.entry(cell).or_default(), allowance)?;
                    visited = true;
                }
            }
            if !visited {
                return Ok(());
            }
            if self.left(RACE_END) > (self.timer.elapsed() - start) * SUBDIVIDE_VISITS as u32 {
                for (cell, queue) in self.subdivisions() {
                    if !cells.contains(&cell) {
                        cells.push(cell);
                        tracks.insert(cell, Track { queue: Some(queue), ..Track::default() });
                    }
                }
            }
            self.end_pass(start, RACE_END)?;
        }
    }

    pub(super) fn total_weight(&self, cells: &[Cell]) -> f64 {
        cells.iter().map(|&cell| self.weight(cell)).sum::<f64>().max(1e-9)
    }

    /// Even the least visit may cost more than a light cell's share. Such a cell sits out passes
    /// until the heaviest has had as much for its weight.
    fn in_turn(&self, mut open: Vec<Cell>, tracks: &BTreeMap<Cell, Track>) -> Vec<Cell> {
        let Some(&heaviest) = open.first() else { return open };
        let served =
            |cell| tracks.get(&cell).map_or(0.0, |it| it.spent.as_secs_f64() / self.weight(cell));
        open.retain(|&cell| {
            self.weight(cell) >= self.weight(heaviest) || served(cell) <= served(heaviest)
        });
        open
    }

    fn is_open(&self, cell: Cell, track: &Track, had_share: bool) -> bool {
        let Some(race) = self.standings.race(cell) else { return true };
        let lacks = |visits| self.states.iter().any(|&it| race.evidence.visits_in(it) < visits);
        let wanted = match (lacks(3), race.may_beat_champion().is_empty()) {
            (_, true) if had_share && !lacks(1) => CLEAR_VISITS,
            (true, _) => MAX_VISITS,
            (false, false) => CONTESTED_VISITS,
            (false, true) => MIN_VISITS,
        };
        let (visits, space) = (race.evidence.visits(), self.standings.space);
        let has_untried = track.queue.as_ref().is_none_or(|queue| !queue.0.is_empty())
            || race.untimed().next().is_some()
            || track.invited.iter().any(|candidate| race.index_of(candidate, space).is_none());
        visits == 0 || has_untried || (visits < wanted && !race.leaders().is_empty())
    }

    fn visit(&mut self, cell: Cell, track: &mut Track, mut allowance: Allowance) -> Result<()> {
        let (start, space) = (self.timer.elapsed(), self.standings.space);
        if self.standings.race(cell).is_none() && !track.spent.is_zero() {
            // The race was called off with its baseline.
            track.queue = None;
        }
        let queue = track.queue.get_or_insert_with(|| {
            let has_time = || self.timer.elapsed() < start + allowance.share;
            Queue(self.candidates(cell, &has_time))
        });
        self.standings.open(cell);
        let race = self.standings.race(cell).expect("just opened");
        let mut ranked =
            queue.ranked(race, &self.standings.measured(cell.collective), space).into_iter();
        let mut indices = Vec::from_iter(self.needs_baseline(race).then_some(BASELINE));
        indices.extend(race.leaders().into_iter().take(allowance.leaders()));
        let count = allowance.untimed(indices.len());

        let race = self.standings.open(cell);
        let invited: Vec<usize> =
            track.invited.iter().map(|candidate| race.enter(candidate, space)).collect();
        while race.untimed().count() < count {
            let Some((algorithm, _)) = ranked.next() else { break };
            race.enter(&algorithm, space);
        }
        queue.extend(ranked);
        indices.extend(race.untimed().take(count));
        let may_serve = |&index: &usize| {
            let loss = race.compare(race.algorithm(index), race.champion(), space);
            let is_out = loss.is_some_and(|loss| loss.bound(-SURE) > 0.0);
            race.eligible().any(|it| it == index)
                && (!is_out || space.has_one_rule(cell.collective))
        };
        indices.extend(invited.into_iter().filter(may_serve));
        indices.extend((indices.iter().all(|&index| index == indices[0])).then_some(BASELINE));
        indices.sort_unstable();
        indices.dedup();

        let candidates: Vec<_> =
            indices.into_iter().map(|index| race.algorithm(index).clone()).collect();
        allowance.left = self.left(RACE_END);
        self.race_once(&allowance.visit(cell, &candidates), candidates)?;
        track.spent += self.timer.elapsed() - start;
        Ok(())
    }

    /// Makes a visit and judges its cell, unless the baseline's wrong result calls the race off.
    pub(super) fn race_once(&mut self, visit: &Visit, candidates: Vec<Candidate>) -> Result<()> {
        let baseline = self.standings.baseline(visit.cell.collective);
        let times = self.make(Stage::Racing, visit, candidates)?;
        if !self.standings.is_struck(&baseline) {
            self.record(times);
            self.standings.judge(visit.cell);
        }
        Ok(())
    }

    /// The search space's candidates that the user did not exclude.
    pub(super) fn candidates(
        &self,
        cell: Cell,
        has_time: &dyn Fn() -> bool,
    ) -> Vec<(Candidate, f64)> {
        let mut candidates = self.standings.space.candidates(cell, has_time);
        candidates.retain(|(candidate, _)| !self.task.exclusions.covers(candidate));
        candidates
    }

    /// Gives each cell its invited candidates: the picks and champions of the sizes round it.
    fn invite(&self, tracks: &mut BTreeMap<Cell, Track>) {
        let space = self.standings.space;
        for collective in self.collectives() {
            let races = self.standings.measured(collective);
            let picks = self.standings.picks(collective);
            let overall = space.has_one_rule(collective).then(|| best_overall(&races, space));
            for (index, race) in races.iter().enumerate() {
                let around = index.saturating_sub(1)..races.len().min(index + 2);
                let winners = around.flat_map(|it| [&picks[it].algorithm, races[it].champion()]);
                let mut invited = overall.clone().unwrap_or_else(|| winners.cloned().collect());
                invited.retain(|candidate| self.may_run(candidate, race.cell));
                tracks.entry(race.cell).and_modify(|track| track.invited = invited);
            }
        }
    }

    /// A lead that rests on one meeting may be one stall.
    fn needs_baseline(&self, race: &Race) -> bool {
        let lead = race.compare(race.champion(), race.algorithm(BASELINE), self.standings.space);
        let is_known = |&state| race.evidence.visits_of(BASELINE, state) >= 2;
        !(lead.is_some_and(|lead| lead.bound(SURE) < -OUTCLASSED)
            && self.states.iter().all(is_known)
            && race.meetings_with_baseline() != 1)
    }

    /// A size between each two whose winners differ, where a third algorithm may win. Their
    /// leading candidates race there.
    fn subdivisions(&self) -> Vec<(Cell, Queue)> {
        let mut added = Vec::new();
        for collective in self.collectives() {
            let (races, picks) =
                (self.standings.measured(collective), self.standings.picks(collective));
            for (races, picks) in races.windows(2).zip(picks.windows(2)) {
                let is_ready = races.iter().all(|race| race.evidence.visits() >= SUBDIVIDE_VISITS);
                let bytes = between(picks[0].bytes, picks[1].bytes)
                    .filter(|_| is_ready && picks[0].algorithm != picks[1].algorithm);
                let Some(cell) = bytes.map(|bytes| Cell { collective, bytes }) else { continue };
                let leaders = races.iter().flat_map(|race| {
                    race.leaders().into_iter().take(INHERITED).map(|it| race.algorithm(it))
                });
                let inherited = (picks.iter().map(|pick| &pick.algorithm).chain(leaders))
                    .filter(|candidate| self.standings.space.runs(candidate, cell));
                added.push((cell, Queue(inherited.map(|it| (it.clone(), 0.0)).collect())));
            }
        }
        added
    }

    /// The heaviest cells first. Among equals: every fourth size of each collective, then every
    /// second and the last, then the rest; cheap ones first.
    fn coarse_to_fine(&self) -> Vec<Cell> {
        let all: Vec<Cell> = self.task.goals.keys().copied().collect();
        let mut cells = Vec::new();
        for grid in all.chunk_by(|a, b| a.collective == b.collective) {
            let level = |index: usize| match index % 4 {
                0 => 0,
                2 => 1,
                _ if index + 1 == grid.len() => 1,
                _ => 2,
            };
            cells.extend(grid.iter().enumerate().map(|(index, &cell)| (level(index), cell)));
        }
        cells.sort_by_key(|&(level, cell)| (level, cell.bytes));
        cells.sort_by(|a, b| self.weight(b.1).total_cmp(&self.weight(a.1)));
        cells.into_iter().map(|(_, cell)| cell).collect()
    }
}
