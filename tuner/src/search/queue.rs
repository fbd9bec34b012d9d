//! The candidates that wait to enter a cell's race, and who goes next.

use crate::judge::Race;
use crate::search_space::{Candidate, HOPELESS_LOSS, SearchSpace, UNKNOWN_LOSS};
use crate::statistics::LogRatio;

/// How many doublings of size away a candidate's results still say something.
const NEAR_OCTAVES: f64 = 4.0;

/// Each candidate comes with the cost model's log loss against the best of them.
#[derive(Default)]
pub(super) struct Queue(pub Vec<(Candidate, f64)>);

impl Queue {
    /// Takes out the candidates that are yet to run in `race`, one of `races`, the most promising first. Those that
    /// are not used go back in with [`extend`](Self::extend).
    pub fn ranked(
        &mut self,
        race: &Race,
        races: &[&Race],
        space: &dyn SearchSpace,
    ) -> Vec<(Candidate, f64)> {
        let guessed = |(algorithm, model): (Candidate, f64)| {
            Some((guess(&algorithm, model, race, races, space)?, algorithm, model))
        };
        let mut ranked: Vec<_> = self.0.drain(..).filter_map(guessed).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, algorithm, model)| (algorithm, model)).collect()
    }

    pub fn extend(&mut self, candidates: impl Iterator<Item = (Candidate, f64)>) {
        self.0.extend(candidates);
    }
}

/// The log loss to expect of a candidate; `None` if it is not worth a try.
fn guess(
    algorithm: &Candidate,
    model: f64,
    race: &Race,
    races: &[&Race],
    space: &dyn SearchSpace,
) -> Option<f64> {
    let loss = |race: &Race, algorithm| race.compare(algorithm, race.champion(), space);
    let [below, above] = [false, true].map(|upwards| {
        let point = |other: &&Race| {
            let octaves = (other.cell.bytes as f64 / race.cell.bytes as f64).log2();
            let is_near = octaves != 0.0 && octaves.abs() <= NEAR_OCTAVES;
            (is_near && upwards == (octaves > 0.0))
                .then(|| Some((octaves.abs(), loss(other, algorithm)?)))?
        };
        let mut side: Vec<(f64, LogRatio)> = races.iter().filter_map(point).collect();
        side.sort_by(|a, b| a.0.total_cmp(&b.0));
        side
    });
    let plain = space.queues_behind(algorithm);
    let behind_plain =
        (plain.as_ref()).and_then(|(plain, handicap)| Some(handicap + loss(race, plain)?.centre));
    if is_hopeless(&below, &above) || behind_plain.is_some_and(|loss| loss > HOPELESS_LOSS) {
        return None;
    }
    let nearest = below.first().into_iter().chain(above.first());
    let nearby = nearest.map(|(_, loss)| loss.centre).reduce(f64::min);
    let untimed = || model + plain.map_or(0.0, |(_, handicap)| handicap + UNKNOWN_LOSS);
    Some(nearby.map(|nearby| (model + 4.0 * nearby) / 5.0).or(behind_plain).unwrap_or_else(untimed))
}

/// Whether a candidate lost badly on both sides of a size, or twice below it with no sign of
/// catching up. Each side has its losses with their distances in octaves, the nearest first.
fn is_hopeless(below: &[(f64, LogRatio)], above: &[(f64, LogRatio)]) -> bool {
    let least = |loss: &LogRatio| loss.bound(-1.0);
    match (below, above) {
        ([(_, low), ..], [(_, high), ..]) => least(low).min(least(high)) > HOPELESS_LOSS,
        ([(near, last), (far, before), ..], []) => {
            let gain_per_octave = (before.centre - last.centre).max(0.0) / (far - near);
            least(last) - gain_per_octave * near > HOPELESS_LOSS
        }
        _ => false,
    }
}
