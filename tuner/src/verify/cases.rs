//! The cases that an algorithm must pass. Each kind has broken some collective library.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use collsel::{Communicator, InPlace, op};
use collsel_algorithms::{Algorithm, Collective, Operation, Rank, Situation};

use super::case::Symptom;
use super::types::Kind;
use crate::Result;
use crate::call::{
    CallSpec, Counts, bits, has_blocks, has_displacements, has_in_place, holds_back,
};

/// Few rank counts divide it, and no vector width does.
const ODD_COUNT: usize = 1001;

/// The same for further variants, whose segments may be a few bytes long.
const SHORT_ODD_COUNT: usize = 101;

/// The `i32`s in one packet, and the packets in a long vector.
const PACKET_COUNT: usize = 8 << 10;
const VECTOR_PACKETS: usize = 4;

/// The long block that stands beside an empty one and a single element.
const EXTREME_COUNT: usize = 100_000;

/// The most short cases that a further variant gets.
const SHARE: usize = 8;

/// Beyond this many ranks, the roots and the late ranks are a sample.
const MAX_ROOTS: usize = 32;

/// How late a rank comes to a barrier.
const LATENESS: Duration = Duration::from_millis(20);

/// One thing to check.
pub(super) enum Case {
    /// A call's result, twice, so that the second call reuses the plan with new data.
    Values(Kind, CallSpec),
    /// A barrier holds everyone until this rank arrives.
    Late(Rank),
    /// An allreduce whose result depends on the order gives every rank the same bits.
    SameBits(usize),
}

/// How much an algorithm is put through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depth {
    /// Every case: for the first variant of each catalog entry.
    Thorough,
    /// A few cases, and other ones for the next variant.
    Share,
    /// A long message: for transport settings.
    Long,
}

impl Case {
    /// The cases for `algorithm`. `turn` counts the algorithms, so that they get different shares.
    pub fn all(comm: &Communicator, algorithm: &Algorithm, depth: Depth, turn: usize) -> Vec<Self> {
        let collective = algorithm.collective();
        let even = |count| CallSpec::even(collective, count, comm.rank(), comm.size());
        let looping = looping_count(comm, algorithm);
        let packets = if has_blocks(collective) { 1 } else { VECTOR_PACKETS };
        let packets_count = packets * PACKET_COUNT + 1;
        let long = |count, counts| {
            let root = if collective.is_rooted() { comm.size() - 1 } else { 0 };
            values(&Kind::integers(), CallSpec { root, counts, ..even(count) })
        };
        let one_long = |count| {
            let skews = collective.varies() && turn % 4 >= 2;
            let mut cases = long(count, if skews { Counts::Skewed } else { Counts::Even });
            cases.swap_remove(turn % cases.len())
        };
        match depth {
            Depth::Long => vec![one_long(packets_count)],
            Depth::Share => {
                let short = Self::short(comm, algorithm, SHORT_ODD_COUNT, turn);
                let mut drawn: Vec<_> = short.into_iter().enumerate().collect();
                drawn.sort_by_key(|&(index, _)| bits(0, turn, index));
                drawn.truncate(SHARE.min(drawn.len().div_ceil(4)));
                drawn.into_iter().map(|(_, case)| case).chain(looping.map(one_long)).collect()
            }
            Depth::Thorough => {
                let mut cases = Self::short(comm, algorithm, ODD_COUNT, turn);
                if collective != Collective::Barrier {
                    cases.extend(long(looping.unwrap_or(0).max(packets_count), Counts::Even));
                }
                if collective.varies() {
                    cases.extend(long(EXTREME_COUNT, Counts::Extreme));
                }
                let is_plain =
                    algorithm.is_native() || *algorithm == Algorithm::fallback(collective);
                if collective == Collective::Allreduce && is_plain {
                    cases.extend(
                        Kind::all().into_iter().map(|kind| Self::Values(kind, even(ODD_COUNT))),
                    );
                }
                cases
            }
        }
    }

    /// All short counts, roots and operations that `algorithm` claims to serve.
    fn short(
        comm: &Communicator,
        algorithm: &Algorithm,
        odd_count: usize,
        turn: usize,
    ) -> Vec<Self> {
        let (collective, ranks) = (algorithm.collective(), comm.size());
        let everyone = (0..ranks - 1).step_by(ranks.div_ceil(MAX_ROOTS)).chain([ranks - 1]);
        if collective == Collective::Barrier {
            return everyone.map(Self::Late).collect();
        }
        let serves = |commutative| fits(comm, algorithm, Operation { commutative, exact: false });
        let mut counts = vec![0, 1, ranks - 1, ranks + 1, odd_count];
        counts.sort_unstable();
        counts.dedup();
        let (integers, matrices, mut cases) = (Kind::integers(), Kind::matrices(), Vec::new());
        for root in everyone.filter(|&root| root == 0 || collective.is_rooted()) {
            let even =
                |count| CallSpec { root, ..CallSpec::even(collective, count, comm.rank(), ranks) };
            let mut calls: Vec<CallSpec> = counts.iter().copied().map(even).collect();
            if collective.varies() {
                let random = Counts::Random((turn * ranks + root) as u64);
                let shuffled = has_displacements(collective);
                calls.extend([
                    CallSpec { counts: Counts::Rising, ..even(1) },
                    CallSpec { shuffled, ..even(3) },
                    CallSpec { counts: Counts::Skewed, shuffled, ..even(ranks + 1) },
                    CallSpec { counts: random, shuffled, ..even(2) },
                    CallSpec { counts: random, shuffled, ..even(odd_count) },
                ]);
            }
            cases.extend(calls.iter().flat_map(|&call| values(&integers, call)));
            if collective.reduces() && !algorithm.is_native() && serves(false) {
                calls.retain(|call| call.count == 1 || call.count == ranks + 1);
                cases.extend(calls.iter().flat_map(|&call| values(&matrices, call)));
            }
        }
        if collective == Collective::Allreduce && serves(true) {
            cases.extend([1, odd_count].map(Self::SameBits));
        }
        cases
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
            Self::Values(
                kind,
                CallSpec { collective, count, counts, shuffled, root, in_place, .. },
            ) => {
                let name = match collective.reduces() {
                    true => &kind.name,
                    false => "i32",
                };
                let root =
                    if collective.is_rooted() { format!(", root {root}") } else { String::new() };
                let counts = match counts {
                    Counts::Even => format!("count {count}"),
                    Counts::Skewed => format!("skewed counts of mean {count}"),
                    Counts::Rising => format!("counts rising from {count}"),
                    Counts::Extreme => format!("counts 0, 1 and {count}"),
                    Counts::Random(seed) => format!("random counts near {count}, seed {seed}"),
                };
                let shuffled = if *shuffled { ", shuffled with gaps" } else { "" };
                let in_place = if *in_place { ", in place" } else { "" };
                format!("{name}, {counts}{shuffled}{root}{in_place}")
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

/// A count of several of `algorithm`'s segments plus one element, if it has segments.
fn looping_count(comm: &Communicator, algorithm: &Algorithm) -> Option<usize> {
    if algorithm.is_native() {
        return None;
    }
    let (collective, layout) = (algorithm.collective(), comm.layout());
    let loops = |count: &usize| {
        let mut case = collsel_algorithms::Case::even(collective, count * size_of::<i32>());
        case.element_bytes = size_of::<i32>();
        let problem = match algorithm.relays() {
            true => case.problems_for(algorithm, layout).swap_remove(0),
            false => case.problem(layout.size(), 0),
        };
        let schedule = algorithm.schedule(layout, 0, &problem);
        schedule.strands.iter().flat_map(|strand| &strand.phases).any(|phase| phase.passes >= 3)
    };
    let most_bits = if has_blocks(collective) { 16 } else { 18 };
    (6..=most_bits).step_by(2).map(|bits| (1 << bits) + 1).find(loops)
}

/// A call that is not in place, and one that is where the collective allows it.
fn values(kind: &Kind, call: CallSpec) -> Vec<Case> {
    let placings = [false].into_iter().chain(has_in_place(call.collective).then_some(true));
    placings.map(|in_place| Case::Values(kind.clone(), CallSpec { in_place, ..call })).collect()
}
