//! The last stage of a search: fresh samples of the winners.

use std::collections::BTreeMap;

use collsel_algorithms::Collective;

use super::evidence::{BASELINE, Evidence};
use super::race::Race;
use super::{Candidate, Finding, Search, Stage, Winner, rules};
use crate::{Cell, Result};

/// The share of the budget at which confirming ends; the rest is for writing and leaving.
const CONFIRM_END: f64 = 0.97;

const CONFIRM_PASSES: u32 = 5;

/// The entrant that is being confirmed.
const CHOICE: usize = BASELINE + 1;

/// The MPI library, where it is not the baseline and only shows the gain.
const NATIVE: usize = CHOICE + 1;

impl Search<'_, '_> {
    /// Times each cell's choice against the baseline, because the least of several noisy times is
    /// biased low. A choice that now clearly loses gives way, as does a rule that gains nothing.
    pub(super) fn confirm(&mut self) -> Result<Vec<Finding>> {
        let mut trials = BTreeMap::new();
        for collective in Collective::ALL {
            let races: Vec<&Race> = self.measured(collective).collect();
            for (race, choice) in races.iter().zip(rules::merge(&races, self.course)) {
                trials
                    .insert(race.cell, ([self.baseline(collective), choice], Evidence::default()));
            }
        }
        for passes_left in (1..=CONFIRM_PASSES).rev() {
            let start = self.timer.elapsed();
            let share = self.left(CONFIRM_END) / passes_left / trials.len().max(1) as u32;
            for cell in self.cells.clone() {
                let Some((pair, fresh)) = trials.get_mut(&cell) else { continue };
                let allowance = self.allowance(cell, share, CONFIRM_END);
                let native = Candidate::native(cell.collective);
                let mut field = vec![(BASELINE, pair[BASELINE].clone())];
                if pair[CHOICE] != pair[BASELINE] {
                    field.push((CHOICE, pair[CHOICE].clone()));
                }
                if pair[BASELINE] != native && !self.is_wrong(&native) {
                    field.push((NATIVE, native));
                }
                let (entrants, field): (Vec<_>, Vec<_>) = field.into_iter().unzip();
                if field.len() > 1 && allowance.suffices() {
                    let (samples, _) = self.time(Stage::Confirming, cell, &field, allowance)?;
                    fresh.record(samples.proximity(), &entrants, &samples.times_us);
                    samples.wrong.iter().try_for_each(|&index| self.strike(cell, &field[index]))?;
                }
            }
            self.end_pass(start, CONFIRM_END);
        }
        let finding = |collective| {
            let baseline = self.baseline(collective);
            let has_one_rule = self.course.has_one_rule(collective);
            let own = trials.iter().filter(|(cell, _)| cell.collective == collective);
            let speedup = |fresh: &Evidence, entrant, rival| {
                fresh.compare(entrant, rival).map(|ratio| (-ratio.centre).exp())
            };
            let sizes = own.clone().map(|(cell, ([_, choice], fresh))| {
                let loses = fresh.clearly_fails(CHOICE) && !has_one_rule;
                let stands = !loses && !self.is_wrong(choice);
                Winner {
                    from_bytes: cell.bytes,
                    algorithm: if stands { choice } else { &baseline }.clone(),
                    speedup: speedup(fresh, CHOICE, BASELINE).filter(|_| stands),
                }
            });
            let mut sizes: Vec<Winner> = sizes.collect();
            rules::revoke_gainless(&mut sizes, &baseline);
            if !baseline.is_native() {
                for (size, (_, (_, fresh))) in sizes.iter_mut().zip(own) {
                    let entrant = if size.algorithm == baseline { BASELINE } else { CHOICE };
                    size.speedup = speedup(fresh, entrant, NATIVE);
                }
            }
            let max_bytes = sizes.last()?.from_bytes;
            let runs =
                |winner: &Candidate, bytes| self.course.runs(winner, Cell { collective, bytes });
            let winners = rules::join(&sizes, runs);
            Some(Finding { collective, max_bytes, has_one_rule, baseline, winners })
        };
        Ok(Collective::ALL.into_iter().filter_map(finding).collect())
    }
}
