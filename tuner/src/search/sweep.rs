//! The exhaustive alternative to a search, which shows what a search gives away.

use std::time::Duration;

use super::{Outcome, Search};
use crate::judge::{BASELINE, Pick, Race};
use crate::search_space::HOPELESS_LOSS;
use crate::{Cell, Result, TimedCandidate, Visit};

/// In each pass, every candidate makes one call to warm up in every cell, and then these.
const PASSES: usize = 4;
const TIMED_CALLS: usize = 4;

impl Search<'_, '_> {
    /// Times every candidate equally in every cell, and takes each cell's fastest.
    pub(super) fn sweep(&mut self) -> Result<Outcome> {
        let space = self.standings.space;
        for pass in 0..PASSES {
            for &cell in self.task.goals.keys() {
                let limit = self.allowance(cell, Duration::ZERO, 1.0).left;
                if self.visits(cell) > pass || limit == Duration::ZERO {
                    continue;
                }
                let mut offered = self.candidates(cell, &|| false);
                // Settings of shared memory cannot matter where the network sets the pace.
                offered.retain(|(it, _)| {
                    space.queues_behind(it).is_none_or(|it| it.1 < HOPELESS_LOSS)
                });
                let race = self.standings.open(cell);
                offered.iter().for_each(|(candidate, _)| _ = race.enter(candidate, space));
                let candidates: Vec<_> =
                    standing(race).map(|it| race.algorithm(it).clone()).collect();
                let timed = candidates.iter().map(TimedCandidate::from).collect();
                let (rounds, warm_up_calls, timed_calls) = (1, 1, TIMED_CALLS);
                let visit =
                    Visit { cell, candidates: timed, rounds, warm_up_calls, timed_calls, limit };
                self.race_once(&visit, candidates)?;
            }
            self.end_pass(self.timer.elapsed(), 1.0)?;
        }
        let finding = |collective| {
            let picks = match space.has_one_rule(collective) {
                true => self.standings.picks(collective),
                false => self.standings.measured(collective).into_iter().map(fastest).collect(),
            };
            self.standings.finding(&picks)
        };
        let findings = self.collectives().into_iter().filter_map(finding).collect();
        Ok(Outcome { findings, ..Outcome::default() })
    }
}

fn standing(race: &Race) -> impl Iterator<Item = usize> {
    [BASELINE].into_iter().chain(race.eligible())
}

/// The candidate whose time is least, each being held against all the others of its visits.
fn fastest(race: &Race) -> Pick {
    let against_all = |index| {
        let ratios = standing(race).map(|other| race.evidence.compare(index, other));
        let centres: Vec<f64> = ratios.flatten().map(|ratio| ratio.centre).collect();
        crate::statistics::median(&centres).unwrap_or(f64::INFINITY)
    };
    let timed = standing(race).map(|index| (against_all(index), index));
    let (_, index) = timed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the baseline stands");
    let Cell { bytes, .. } = race.cell;
    Pick { bytes, algorithm: race.algorithm(index).clone(), speedup: None }
}
