//! The last stage of a search: fresh samples of the winners.

use std::collections::BTreeMap;

use collsel_algorithms::Collective;

use super::evidence::{BASELINE, Evidence};
use super::race::Race;
use super::{Finding, Search, Stage, Winner, rules};
use crate::Result;

/// The share of the budget at which confirming ends; the rest is for writing and leaving.
const CONFIRM_END: f64 = 0.97;

const CONFIRM_PASSES: u32 = 5;

/// The entrant that is being confirmed.
const CHOICE: usize = BASELINE + 1;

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
                if pair[CHOICE] != pair[BASELINE] && allowance.suffices() {
                    let (samples, _) = self.time(Stage::Confirming, cell, pair, allowance)?;
                    fresh.record(samples.proximity(), &[BASELINE, CHOICE], &samples.times_us);
                    samples.wrong.iter().try_for_each(|&index| self.strike(cell, &pair[index]))?;
                }
            }
            self.end_pass(start, CONFIRM_END);
        }
        let finding = |collective| {
            let baseline = self.baseline(collective);
            let own = trials.iter().filter(|(cell, _)| cell.collective == collective);
            let sizes = own.map(|(cell, ([_, choice], fresh))| {
                let stands = !fresh.clearly_fails(CHOICE) && !self.is_wrong(choice);
                let ratio =
                    fresh.compare(CHOICE, BASELINE).filter(|_| stands && baseline.is_native());
                Winner {
                    from_bytes: cell.bytes,
                    algorithm: if stands { choice } else { &baseline }.clone(),
                    speedup: ratio.map(|ratio| (-ratio.centre).exp()),
                }
            });
            let mut sizes: Vec<Winner> = sizes.collect();
            rules::revoke_gainless(&mut sizes, &baseline);
            let max_bytes = sizes.last()?.from_bytes;
            Some(Finding { collective, max_bytes, baseline, winners: rules::join(&sizes) })
        };
        Ok(Collective::ALL.into_iter().filter_map(finding).collect())
    }
}
