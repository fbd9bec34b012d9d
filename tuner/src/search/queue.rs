//! The candidates that wait to enter a cell's race, and who goes next.

use crate::course::{Candidate, Course, HOPELESS_LOSS, UNKNOWN_LOSS};
use crate::judge::Race;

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
    let plain = course.queues_behind(algorithm);
    let behind_plain =
        (plain.as_ref()).and_then(|(plain, handicap)| Some(handicap + loss(race, plain)?.centre));
    let lost_on_both_sides = nearby.iter().filter(|it| it.bound(-1.0) > HOPELESS_LOSS).count() == 2;
    if lost_on_both_sides || behind_plain.is_some_and(|loss| loss > HOPELESS_LOSS) {
        return None;
    }
    let nearby = nearby.iter().map(|loss| loss.centre).reduce(f64::min);
    let untimed = || model + plain.map_or(0.0, |(_, handicap)| handicap + UNKNOWN_LOSS);
    Some(nearby.map(|nearby| (model + 4.0 * nearby) / 5.0).or(behind_plain).unwrap_or_else(untimed))
}
