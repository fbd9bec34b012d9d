//! Checks every algorithm's results on the ranks at hand. No MPI library serves as the oracle.

mod case;
mod cases;
mod types;

use std::collections::HashSet;
use std::fmt;

use collsel::{Communicator, InPlace, op};
use collsel_algorithms::{
    Algorithm, Collective, CopyMode, Operation, Protocol, Rank, Transport, catalog,
};

use crate::{Result, collectives};
use case::Symptom;
use cases::{Case, Depth, fits};

/// A fragment that cuts every long case into many.
const SMALL_FRAGMENT_BYTES: usize = 2 << 10;

/// How one algorithm did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// How many cases it was given.
    pub cases: usize,
    /// The cases that it failed.
    pub faults: Vec<Fault>,
}

/// A case that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    case: String,
    /// The lowest rank that saw it.
    rank: Rank,
    symptom: Symptom,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: rank {} {}", self.case, self.rank, self.symptom)
    }
}

/// Checks native, every variant in the catalog that fits these ranks, and every transport setting,
/// for the collectives `asked` (all if it is empty).
///
/// Collective; every rank gets the same verdicts. `progress` hears how many algorithms are done,
/// how many there are, and which is next. Afterwards nothing is forced on `comm`.
pub fn verify(
    comm: &Communicator,
    asked: &[Collective],
    mut progress: impl FnMut(usize, usize, &Algorithm),
) -> Result<Vec<Verdict>> {
    let collectives = collectives(asked);
    let algorithms: Vec<_> = collectives.iter().flat_map(|&c| algorithms(comm, c)).collect();
    let mut verdicts = Vec::new();
    for (done, (algorithm, depth)) in algorithms.iter().enumerate() {
        progress(done, algorithms.len(), algorithm);
        let cases = Case::all(comm, algorithm, *depth, done);
        verdicts.extend(examine(comm, algorithm, &cases)?);
    }
    for collective in collectives.into_iter().chain([Collective::Allreduce]) {
        comm.force(collective, None);
    }
    Ok(verdicts)
}

/// The variants, and then one of each catalog entry under each transport setting.
fn algorithms(comm: &Communicator, collective: Collective) -> Vec<(Algorithm, Depth)> {
    let mut variants = vec![Algorithm::native(collective), Algorithm::fallback(collective)];
    variants.extend(catalog::variants(collective, comm.layout()));
    let mut seen = HashSet::new();
    variants
        .retain(|variant| fits(comm, variant, Operation::EXACT) && seen.insert(variant.clone()));

    let machine = comm.machine();
    let (mut settings, plain) = (Vec::new(), Transport::default());
    if machine.shared_memory && collective != Collective::Barrier {
        let copies = CopyMode::ALL.into_iter().filter(|_| machine.single_copy);
        settings.extend(copies.map(|copy| Transport { copy: Some(copy), ..plain }));
        settings.push(Transport { fragment_bytes: Some(SMALL_FRAGMENT_BYTES), ..plain });
    }
    if machine.one_sided && collective != Collective::Barrier {
        let others =
            Protocol::ALL.into_iter().filter(|&it| it != comm.parameters().network_protocol);
        settings.extend(others.map(|it| Transport { protocol: Some(it), ..plain }));
    }
    let mut entries = HashSet::new();
    let (mut all, mut carried) = (Vec::new(), Vec::new());
    for variant in variants {
        let is_first = entries.insert(variant.name().head().to_owned());
        if is_first && !variant.is_native() {
            carried.extend(settings.iter().map(|&s| (variant.with_transport(s), Depth::Long)));
        }
        all.push((variant, if is_first { Depth::Thorough } else { Depth::Share }));
    }
    all.append(&mut carried);
    all
}

/// Runs the cases, and has all ranks agree on the faults. `None` if no case was for `algorithm`.
fn examine(comm: &Communicator, algorithm: &Algorithm, cases: &[Case]) -> Result<Option<Verdict>> {
    const FINE: usize = usize::MAX;
    let symptoms = Symptom::ALL.len();
    let referee =
        || comm.force(Collective::Allreduce, Some(Algorithm::fallback(Collective::Allreduce)));
    referee();
    comm.force(algorithm.collective(), Some(algorithm.clone()));
    let (mut given, mut own) = (Vec::new(), Vec::new());
    for (seed, case) in cases.iter().enumerate() {
        let symptom = match case.run(comm, algorithm, seed as u64) {
            // The runtime keeps from the MPI library what it cannot do, or is known to get wrong.
            Err(error) if algorithm.is_native() && error.is_bad_input() => continue,
            outcome => outcome?,
        };
        given.push(case);
        own.push(symptom.map_or(FINE, |symptom| comm.rank() * symptoms + symptom as usize));
    }
    referee();
    let mut agreed = own.clone();
    comm.allreduce(InPlace, &mut agreed, op::Min)?;
    // A rank's own faults stand even if the referee's allreduce is what is broken.
    let codes = std::iter::zip(agreed, own).map(|(agreed, own)| agreed.min(own));
    let faults =
        given.iter().zip(codes).filter(|&(_, code)| code != FINE).map(|(case, code)| Fault {
            case: case.describe(),
            rank: code / symptoms,
            symptom: Symptom::ALL[code % symptoms],
        });
    let verdict =
        Verdict { algorithm: algorithm.clone(), cases: given.len(), faults: faults.collect() };
    Ok((verdict.cases > 0).then_some(verdict))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use collsel::testing;

    use super::types::Kind;
    use super::*;
    use crate::call::{CallSpec, holds_back};

    #[test]
    fn every_algorithm_is_right_on_threads() {
        for layout in ["1", "ABA"] {
            let verdicts = testing::run(layout, |comm| verify(comm, &[], |_, _, _| ()).unwrap());
            assert!(verdicts[0].len() > 20 && verdicts.iter().all(|own| *own == verdicts[0]));
            let checked: HashSet<_> =
                verdicts[0].iter().map(|v| v.algorithm.collective()).collect();
            assert_eq!(checked.len(), Collective::ALL.len());
            let failed: Vec<_> = verdicts[0].iter().filter(|v| !v.faults.is_empty()).collect();
            assert!(failed.is_empty(), "{layout}: {failed:?}");
        }
    }

    #[test]
    fn all_ranks_hear_of_one_ranks_fault() {
        let faults = testing::run("3", |comm| {
            let (collective, rank) = (Collective::Reduce, comm.rank());
            let call = CallSpec { root: 2, ..CallSpec::even(collective, 5, rank, 3) };
            // Rank 1 contributes other data than the root expects.
            let check = Kind::integers().check;
            let check = std::rc::Rc::new(move |comm: &Communicator, call, seed| {
                check(comm, call, seed + u64::from(rank == 1))
            });
            let cases = [Case::Values(Kind { check, ..Kind::integers() }, call)];
            let verdict = examine(comm, &Algorithm::fallback(collective), &cases).unwrap();
            verdict.unwrap().faults[0].to_string()
        });
        assert_eq!(faults, ["i32 Sum, count 5, root 2: rank 2 got a wrong value"; 3]);
    }

    #[test]
    fn a_barrier_that_does_not_wait_is_caught() {
        let day = Duration::from_secs(24 * 3600);
        assert!(!holds_back(|| Ok(()), || Ok(()), false, day).unwrap());
    }
}
