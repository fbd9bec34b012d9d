//! The rules that the evidence supports, with their crossovers and gains.

use std::ops::RangeInclusive;

use collsel_algorithms::{Bytes, Collective};
use collsel_profiles::Rule;

use super::crossover::Crossover;
use super::standings::within;
use super::{Pick, Speedup, Standings};
use crate::{Candidate, Cell, ELEMENT_BYTES, Habit};

/// From this size bandwidth decides, so the last winner is trusted with all greater sizes.
const BANDWIDTH_BYTES: usize = 1 << 20;

/// The rules for one unbroken range of sizes of a collective.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The collective.
    pub collective: Collective,
    /// The first size that the rules do not cover: twice the greatest that was measured. `None` if
    /// size cannot steer the choice, so that the one winner serves all sizes.
    pub end_bytes: Option<usize>,
    /// Whether the last winner may serve greater sizes too, where no other rule does.
    pub is_open_ended: bool,
    /// What serves the other sizes if `native` is wrong or ruled out, since the next layer may name that.
    pub stand_in: Option<Candidate>,
    /// In order of size; never empty.
    pub winners: Vec<Winner>,
}

/// The algorithm for a range of sizes.
#[derive(Clone, Debug, PartialEq)]
pub struct Winner {
    /// The crossover from the winner before, or else the least size that it serves.
    pub from_bytes: usize,
    /// The sizes between which that crossover lies, as far as the samples tell.
    pub crossover_bytes: Option<RangeInclusive<usize>>,
    /// The algorithm.
    pub algorithm: Candidate,
    /// Native's time over this algorithm's: the geometric mean over the measured sizes and the
    /// habits. `None` for `native`, and where that was not timed.
    pub speedup: Option<Speedup>,
}

impl Finding {
    /// The winners, as a profile holds them.
    pub fn rules(&self) -> Vec<Rule> {
        let rule = |winner: &Winner| Rule {
            from: Bytes(winner.from_bytes),
            algorithm: winner.algorithm.name(),
            speedup: winner.speedup.map(|it| it.factor),
            interval: winner.speedup.and_then(Speedup::interval),
            crossover: (winner.crossover_bytes.as_ref())
                .map(|sizes| Bytes(*sizes.start())..=Bytes(*sizes.end())),
        };
        self.winners.iter().map(rule).collect()
    }
}

impl Standings {
    /// The rules of `collective` that the evidence supports, in order of size.
    pub fn findings(&self, collective: Collective) -> Vec<Finding> {
        self.supported(collective)
            .chunk_by(|a, b| self.meet(a, b))
            .map(|it| self.finding(it))
            .collect()
    }

    pub(crate) fn supported(&self, collective: Collective) -> Vec<Pick> {
        self.picks(collective, |pick| self.supports(pick))
    }

    /// Whether one pick begins at the next size after another ends.
    pub(crate) fn meet(&self, below: &Pick, above: &Pick) -> bool {
        let next = self.around(below.last()).1.next().map(|race| race.cell);
        next == Some(above.first()) && self.are_neighbours(below.last(), above.first())
    }

    /// The crossover between two picks that meet.
    pub(crate) fn crossover(&self, below: &Pick, above: &Pick) -> Crossover {
        let collective = below.first().collective;
        let races = self.measured(collective).chain(within(&self.duels, collective, 0, usize::MAX));
        let point = |race| Some((race, self.compare_in(race, &above.algorithm, &below.algorithm)?));
        let mut points =
            Vec::from_iter(races.filter_map(point).map(|(race, it)| (race.cell.bytes, it)));
        points.sort_by_key(|point| point.0);
        Crossover::estimate(
            &points,
            below.last().bytes..=above.first().bytes,
            self.criteria.confidence,
        )
    }

    fn finding(&self, picks: &[Pick]) -> Finding {
        let last @ Cell { collective, .. } = picks[picks.len() - 1].last();
        let (native, has_one_rule) =
            (Candidate::native(collective), self.space.has_one_rule(collective));
        let winner = |(index, pick): (usize, &Pick)| {
            // A program's cell stands for all its calls up to twice the size, so no crossover lies within.
            let below = index.checked_sub(1).filter(|_| self.space.habits() != [Habit::Program]);
            let crossover = below.map(|below| self.crossover(&picks[below], pick));
            let runs_at =
                |&bytes: &usize| self.space.runs(&pick.algorithm, Cell { collective, bytes });
            let is_least = has_one_rule || self.is_foreign || pick.first().bytes <= ELEMENT_BYTES;
            let gain = self.gain(pick, &native).filter(|_| pick.algorithm != native);
            Winner {
                from_bytes: match &crossover {
                    None if is_least && index == 0 => 0,
                    _ => crossover
                        .as_ref()
                        .map(|it| it.bytes)
                        .filter(runs_at)
                        .unwrap_or(pick.first().bytes),
                },
                crossover_bytes: crossover.map(|crossover| crossover.interval_bytes),
                algorithm: pick.algorithm.clone(),
                speedup: gain.map(|gain| gain.speedup(self.criteria.confidence)),
            }
        };
        let is_greatest = self.around(last).1.next().is_none();
        Finding {
            collective,
            end_bytes: Some(last.bytes.saturating_mul(2))
                .filter(|&bytes| bytes > 0 && !has_one_rule),
            is_open_ended: is_greatest && (self.is_foreign || last.bytes >= BANDWIDTH_BYTES),
            stand_in: self.is_struck(&native).then(|| self.baseline(collective)),
            winners: picks.iter().enumerate().map(winner).collect(),
        }
    }
}
