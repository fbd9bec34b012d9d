//! The candidates that wait to enter a cell's race, and who goes next.

use crate::course::{Candidate, Course, UNKNOWN_LOSS};
use crate::judge::Race;

/// A candidate that lost by this log ratio at the sizes on both sides is never tried between them.
const HOPELESS_LOSS: f64 = 0.6;

/// Each candidate comes with the cost model's log loss against the best of them.
#[derive(Default)]
pub(super) struct Queue(pub Vec<(Candidate, f64)>);

impl Queue {
    /// Takes out the candidates that are yet to run in `race`, the most promising first. Those that
    /// are not used go back in with [`extend`](Self::extend).
    pub fn ranked(
        &mut self,
        race: &Race,
        neighbours: &[&Race],
        course: &dyn Course,
    ) -> Vec<(Candidate, f64)> {
        let guessed = |(algorithm, model): (Candidate, f64)| {
            Some((guess(&algorithm, model, race, neighbours, course)?, algorithm, model))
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
    neighbours: &[&Race],
    course: &dyn Course,
) -> Option<f64> {
    let loss = |race: &Race, algorithm| race.compare(algorithm, race.champion(), course);
    let nearby: Vec<_> = neighbours.iter().filter_map(|race| loss(race, algorithm)).collect();
    if nearby.len() == 2 && nearby.iter().all(|loss| loss.bound(-1.0) > HOPELESS_LOSS) {
        return None;
    }
    if let Some(nearby) = nearby.iter().map(|loss| loss.centre).reduce(f64::min) {
        return Some((model + 4.0 * nearby) / 5.0);
    }
    let Some((plain, handicap)) = course.queues_behind(algorithm) else { return Some(model) };
    Some(handicap + loss(race, &plain).map_or(model + UNKNOWN_LOSS, |loss| loss.centre))
}
