//! Whether a profile loses to the MPI library beyond the noise.

use std::time::Duration;

use collsel_algorithms::Algorithm;

use collsel_search::{Estimate, median};

use super::Comparison;
use crate::{Cell, Proximity, Result, Speedup, Timer, Visit};

/// A loss counts when it is surely over this log ratio. That has to be surer than a search asks,
/// since one false alarm among hundreds of cells fails the check.
const TOLERATED_LOSS: f64 = 0.05;
const CONFIDENCE: f64 = 0.997;

/// The fresh visits that a suspect gets, and the rest between them.
const PASSES: usize = 12;
const REST: Duration = Duration::from_millis(100);

/// A cell in which collsel is slower than the MPI library, beyond the noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    /// The cell.
    pub cell: Cell,
    /// What collsel ran.
    pub algorithm: Algorithm,
    /// Its time over native's, in the state of the cores that suits it least.
    pub slowdown: Speedup,
}

/// Whether collsel seems to lose where a profile could say `native` instead.
pub(super) fn is_suspect(row: &Comparison, reproducible: bool) -> bool {
    let is_bound = reproducible && row.cell.collective.reduces();
    row.speedup.is_none_or(|it| it.factor < 1.0) && !row.algorithm.is_native() && !is_bound
}

/// Repeats each suspect's visit, whose first two candidates are collsel and native.
pub(super) fn losses(
    timer: &mut dyn Timer,
    suspects: Vec<(Algorithm, Visit)>,
) -> Result<Vec<Loss>> {
    let mut cases: Vec<_> = suspects.into_iter().map(|it| (it, Vec::new())).collect();
    for first in 0..PASSES {
        for ((_, visit), ratios) in &mut cases {
            let samples = timer.visit(&Visit { first, ..visit.clone() })?;
            let pair = median(&samples.times_us[0]).zip(median(&samples.times_us[1]));
            let pair = pair.filter(|_| !samples.is_disturbed(visit));
            ratios.extend(
                pair.map(|(tuned_us, native_us)| {
                    (samples.proximity(), (native_us / tuned_us).ln())
                }),
            );
        }
        if !cases.is_empty() {
            timer.rest(REST);
        }
    }
    let loss = |((algorithm, visit), ratios): ((Algorithm, Visit), Vec<(Proximity, f64)>)| {
        let within = |state| {
            Estimate::of(&Vec::from_iter(ratios.iter().filter(|it| it.0 == state).map(|it| it.1)))
        };
        let states =
            [Proximity::Near, Proximity::Far, Proximity::Unknown].into_iter().filter_map(within);
        let worst = states
            .filter(|it| it.upper(CONFIDENCE) < -TOLERATED_LOSS)
            .min_by(|a, b| a.centre.total_cmp(&b.centre))?;
        Some(Loss { cell: visit.cell, algorithm, slowdown: worst.speedup(CONFIDENCE) })
    };
    Ok(cases.into_iter().filter_map(loss).collect())
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective::Bcast;
    use collsel_search::simulation::Machine;

    use super::*;
    use crate::TimedCandidate::{Native, Tuned};

    #[test]
    fn noise_fails_no_check_and_a_real_loss_does() {
        let suspect = |bytes| {
            let visit = Visit {
                rounds: 4,
                timed_calls: 3,
                ..Visit::new(Cell { collective: Bcast, bytes }, vec![Tuned, Native])
            };
            (Algorithm::fallback(Bcast), visit)
        };
        let mut timer = Machine::new(1, |candidate, visit, _| {
            Some(if *candidate == Tuned && visit.cell.bytes == 80 { 13.0 } else { 10.0 })
        });
        let found =
            losses(&mut timer, (1..=200).map(|count| suspect(8 * count)).collect()).unwrap();
        let [Loss { cell, slowdown, .. }] = found[..] else { panic!("{found:?}") };
        assert!(cell.bytes == 80 && (slowdown.factor - 1.3).abs() < 0.1, "{found:?}");
    }
}
