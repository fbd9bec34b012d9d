//! The cases that an algorithm must pass. Each kind has broken some collective library.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use collsel::{Communicator, InPlace, op};
use collsel_algorithms::{Algorithm, Collective, Operation, Problem, Rank, Situation};

use super::case::{Symptom, bits};
use super::types::Kind;
use crate::Result;
use crate::call::{Call, holds_back};

/// Few rank counts divide it, and no vector width does.
const ODD_COUNT: usize = 1001;

/// The `i32`s in several packets, plus one.
const PACKETS_COUNT: usize = (32 << 10) + 1;

/// Beyond this many ranks, the roots and the late ranks are a sample.
const MAX_ROOTS: usize = 32;

/// How late a rank comes to a barrier.
const LATENESS: Duration = Duration::from_millis(20);

/// One thing to check.
pub(super) enum Case {
    /// A call's result, twice, so that the second call reuses the plan with new data.
    Values(Kind, Call),
    /// A barrier holds everyone until this rank arrives.
    Late(Rank),
    /// An allreduce whose result depends on the order gives every rank the same bits.
    SameBits(usize),
}

impl Case {
    /// All counts, roots and operations that `algorithm` claims to serve.
    pub fn thorough(comm: &Communicator, algorithm: &Algorithm) -> Vec<Self> {
        let (collective, ranks) = (algorithm.collective(), comm.size());
        let everyone = (0..ranks - 1).step_by(ranks.div_ceil(MAX_ROOTS)).chain([ranks - 1]);
        if collective == Collective::Barrier {
            return everyone.map(Self::Late).collect();
        }
        let serves = |commutative| fits(comm, algorithm, Operation { commutative, exact: false });
        let mut counts = vec![0, 1, ranks - 1, ranks + 1, ODD_COUNT];
        counts.sort_unstable();
        counts.dedup();
        let mut cases = Vec::new();
        for root in everyone.filter(|&root| root == 0 || collective.is_rooted()) {
            for &count in &counts {
                cases.extend(values(comm, collective, &Kind::integers(), count, root));
            }
            if collective.reduces() && !algorithm.is_native() && serves(false) {
                for count in [1, ranks + 1] {
                    cases.extend(values(comm, collective, &Kind::matrices(), count, root));
                }
            }
        }
        cases.extend(Self::long(comm, algorithm));
        if collective == Collective::Allreduce && serves(true) {
            cases.extend([1, ODD_COUNT].map(Self::SameBits));
        }
        cases
    }

    /// A message of several segments or packets, plus one element.
    pub fn long(comm: &Communicator, algorithm: &Algorithm) -> Vec<Self> {
        let collective = algorithm.collective();
        let loops = |count: &usize| {
            let element_bytes = if collective.reduces() { size_of::<i32>() } else { 1 };
            let problem = Problem::even(collective, count * size_of::<i32>());
            let schedule =
                algorithm.schedule(comm.layout(), 0, &Problem { element_bytes, ..problem });
            schedule.strands.iter().flat_map(|strand| &strand.phases).any(|phase| phase.passes >= 3)
        };
        let mut counts = (10..=18).step_by(2).map(|bits| (1 << bits) + 1);
        let count = (!algorithm.is_native()).then(|| counts.find(loops)).flatten();
        let root = if collective.is_rooted() { comm.size() - 1 } else { 0 };
        values(comm, collective, &Kind::integers(), count.unwrap_or(PACKETS_COUNT), root).collect()
    }

    /// Every type with every operation.
    pub fn kinds(comm: &Communicator, collective: Collective) -> Vec<Self> {
        let case = |kind| values(comm, collective, kind, ODD_COUNT, 0).next();
        Kind::all().iter().filter_map(case).collect()
    }

    /// Runs with `algorithm`, which is forced on `comm`; `seed` sets the data.
    pub fn run(
        &self,
        comm: &Communicator,
        algorithm: &Algorithm,
        seed: u64,
    ) -> Result<Option<Symptom>> {
        match self {
            Self::Values(kind, call) => {
                let first = (kind.check)(comm, *call, 2 * seed)?;
                Ok(first.or((kind.check)(comm, *call, 2 * seed + 1)?))
            }
            Self::Late(late) => {
                let meet = || Ok(comm.allreduce(InPlace, &mut [0], op::Max)?);
                let held =
                    holds_back(meet, || Ok(comm.barrier()?), comm.rank() == *late, LATENESS)?;
                Ok((!held).then_some(Symptom::LeftEarly))
            }
            Self::SameBits(count) => {
                let term =
                    |index| [1e16, 1.0, -1e16, 0.3][bits(seed, comm.rank(), index) as usize % 4];
                let mut sums: Vec<f64> = (0..*count).map(term).collect();
                comm.allreduce(InPlace, &mut sums, op::Sum)?;
                let mut hasher = DefaultHasher::new();
                sums.iter().for_each(|sum| sum.to_bits().hash(&mut hasher));
                let mut greatest = [hasher.finish()];
                comm.force(Collective::Allreduce, Some(Algorithm::fallback(Collective::Allreduce)));
                comm.allreduce(InPlace, &mut greatest, op::Max)?;
                comm.force(Collective::Allreduce, Some(algorithm.clone()));
                Ok((greatest != [hasher.finish()]).then_some(Symptom::BitsDiffer))
            }
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Values(kind, Call { collective, count, root, in_place, .. }) => {
                let name = match collective.reduces() {
                    true => &kind.name,
                    false => "i32",
                };
                let root =
                    if collective.is_rooted() { format!(", root {root}") } else { String::new() };
                format!("{name}, count {count}{root}{}", if *in_place { ", in place" } else { "" })
            }
            Self::Late(rank) => format!("rank {rank} late"),
            Self::SameBits(count) => format!("f64 Sum that rounds, count {count}"),
        }
    }
}

/// Whether `algorithm` serves `operation` on these ranks.
pub(super) fn fits(comm: &Communicator, algorithm: &Algorithm, operation: Operation) -> bool {
    let reproducible = comm.parameters().reproducible;
    algorithm
        .fits(&Situation { layout: comm.layout(), operation, reproducible, native: true })
        .is_ok()
}

/// A call that is not in place, and one that is where the collective allows it.
fn values<'a>(
    comm: &Communicator,
    collective: Collective,
    kind: &'a Kind,
    count: usize,
    root: Rank,
) -> impl Iterator<Item = Case> + use<'a> {
    let (rank, ranks) = (comm.rank(), comm.size());
    let placings = [false].into_iter().chain(Call::has_in_place(collective).then_some(true));
    placings.map(move |in_place| {
        Case::Values(kind.clone(), Call { collective, count, root, in_place, rank, ranks })
    })
}
