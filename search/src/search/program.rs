//! Asking and telling inside a running program, whose calls decide which cell comes up.

use std::time::Duration;

use super::lineup::front_runners;
use super::{MOST_VISITS, Search};
use crate::model::Pick;
use crate::{Candidate, Cell, Habit, Observation, Race, Samples, Stage, TimedCandidate, Visit};

impl Search {
    /// A visit for the program's next calls in `cell`, for which all exploring has this `allowance`, and
    /// whether it only tests a settled winner again. `None` if there is nothing to compare.
    pub fn ask_in_program(
        &mut self,
        cell: Cell,
        allowance: Duration,
    ) -> Option<(Stage, Visit, bool)> {
        self.task.goals.entry(cell).or_default();
        if self.questions.entry(cell).or_default().waiting.is_none() {
            self.standings.space.prepare(cell);
        }
        let racing = self.heat(cell, 0.0).map(|it| (Stage::Racing, it, false));
        let (stage, candidates, is_settled) = racing.or_else(|| {
            let race = self.standings.race(cell)?;
            let mut again =
                Vec::from_iter([race.leader].into_iter().chain(front_runners(race)).take(3));
            again.push(Race::BASELINE);
            let mut seen = std::collections::BTreeSet::new();
            let again = Vec::from_iter(
                again
                    .into_iter()
                    .filter(|&it| seen.insert(it))
                    .map(|it| race.candidate(it).clone()),
            );
            self.question(cell).picks =
                vec![Pick { algorithm: again[0].clone(), cells: vec![cell] }];
            // Where no rule may say `native`, a program's call cannot be given to it either.
            let has_native = self.standings.baseline(cell.collective).is_native();
            let fresh = self.confirmation(cell).map(|all| {
                Vec::from_iter(all.into_iter().filter(|it| has_native || !it.is_native()))
            });
            let fresh = fresh.filter(|it| it.len() > 1).map(|it| (Stage::Confirming, it, false));
            fresh.or((again.len() > 1).then_some((Stage::Racing, again, true)))
        })?;
        let candidates = candidates.iter().map(TimedCandidate::from).collect();
        let visit =
            self.costs.visit(cell, candidates, allowance / MOST_VISITS as u32, Duration::MAX);
        let first = self.standings.race(cell).map_or(0, Race::visits);
        Some((stage, Visit { habit: Habit::Program, first, ..visit }, is_settled))
    }

    /// Takes the samples of such a visit.
    pub fn tell_in_program(&mut self, stage: Stage, visit: &Visit, samples: &Samples) {
        let timed_us: f64 = samples.times_us.iter().flatten().sum();
        let calls_per_sample = 1.0 + visit.warm_up_calls as f64 / visit.timed_calls as f64;
        self.costs.learn(
            visit,
            samples,
            Duration::from_secs_f64(timed_us * calls_per_sample / 1e6),
        );
        Observation::new(stage, visit, samples).inspect(|it| self.standings.tell(it));
    }

    /// The best candidate so far in a cell that has had a visit.
    pub fn leader(&self, cell: Cell) -> Option<&Candidate> {
        self.standings
            .race(cell)
            .filter(|race| race.visits() > 0)
            .map(|race| race.candidate(race.leader))
    }
}
