//! Whether a profile loses to the MPI library beyond the noise.

use std::time::Duration;

use collsel_algorithms::Algorithm;

use super::Comparison;
use crate::judge::{BASELINE, Evidence};
use crate::{Cell, Result, Timer, Visit};

/// A loss counts when it is over this log ratio by this many standard errors. They are more than
/// a search asks for, since one false alarm among hundreds of cells fails the check.
const TOLERATED_LOSS: f64 = 0.05;
const ERRORS: f64 = 3.0;

/// The fresh visits that a suspect gets, and the rest between them.
const PASSES: usize = 12;
const REST: Duration = Duration::from_millis(100);

/// The candidate that is checked.
const TUNED: usize = BASELINE + 1;

/// A cell in which collsel is slower than the MPI library, beyond the noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    /// The cell.
    pub cell: Cell,
    /// What collsel ran.
    pub algorithm: Algorithm,
    /// Its time over native's, in the state of the cores that suits it least.
    pub slowdown: f64,
}

/// Whether collsel seems to lose where a profile could say `native` instead.
pub(super) fn is_suspect(row: &Comparison, reproducible: bool) -> bool {
    let is_bound = reproducible && row.cell.collective.reduces();
    row.speedup() < 1.0 && !row.algorithm.is_native() && !is_bound
}

/// Repeats each suspect's visit, whose first two candidates are collsel and native.
pub(super) fn losses(
    timer: &mut dyn Timer,
    suspects: Vec<(Algorithm, Visit)>,
) -> Result<Vec<Loss>> {
    let mut cases: Vec<_> = suspects.into_iter().map(|it| (it, Evidence::default())).collect();
    for _ in 0..PASSES {
        for ((_, visit), evidence) in &mut cases {
            let samples = timer.visit(visit)?;
            evidence.record(samples.proximity(), &[TUNED, BASELINE], &samples.times_us);
        }
        if !cases.is_empty() {
            timer.rest(REST);
        }
    }
    let loss = |((algorithm, visit), evidence): ((Algorithm, Visit), Evidence)| {
        let ratio =
            evidence.worst(TUNED, ERRORS).filter(|it| it.bound(-ERRORS) > TOLERATED_LOSS)?;
        Some(Loss { cell: visit.cell, algorithm, slowdown: ratio.centre.exp() })
    };
    Ok(cases.into_iter().filter_map(loss).collect())
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective::Bcast;

    use super::*;
    use crate::TimedCandidate::{Native, Tuned};
    use crate::fake::Fake;

    #[test]
    fn noise_fails_no_check_and_a_real_loss_does() {
        let suspect = |bytes| {
            let (cell, candidates) = (Cell { collective: Bcast, bytes }, vec![Tuned, Native]);
            let limit = Duration::MAX;
            let visit =
                Visit { cell, candidates, rounds: 4, warm_up_calls: 1, timed_calls: 3, limit };
            (Algorithm::fallback(Bcast), visit)
        };
        let mut timer = Fake::of_candidates(1, |candidate, cell, _| {
            Some(if *candidate == Tuned && cell.bytes == 80 { 13.0 } else { 10.0 })
        });
        let found =
            losses(&mut timer, (1..=200).map(|count| suspect(8 * count)).collect()).unwrap();
        let [Loss { cell, slowdown, .. }] = found[..] else { panic!("{found:?}") };
        assert!(cell.bytes == 80 && (slowdown - 1.3).abs() < 0.1, "{found:?}");
    }
}
