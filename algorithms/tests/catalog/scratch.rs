//! Declared scratch bounds what schedules take, and rules out only what is out of proportion.

use std::collections::{BTreeMap, BTreeSet};

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::catalog::{Entry, entries};
use collsel_algorithms::checker::sweep;
use collsel_algorithms::{Algorithm, Case, Extent, Layout, Problem, Unfit};

use crate::{algorithm, layout};

/// Long enough for alignment not to matter.
const BLOCK_BYTES: usize = 1 << 20;

const LIMIT_BYTES: usize = 64 << 20;

/// An entry with its defaults, and with each parameter at other values: every algorithm that can
/// be nested, small and large counts, and a segment.
fn settings(collective: Collective, entry: &Entry) -> Vec<Algorithm> {
    let names: BTreeSet<_> =
        Collective::ALL.into_iter().flat_map(entries).map(|it| it.name).collect();
    let mut all = vec![algorithm(collective, entry.name)];
    for key in entry.parameters.iter().map(|parameter| parameter.name) {
        let numbers = if key == "segment" { &["256KiB"][..] } else { &["1", "2", "3", "7", "32"] };
        let set = |value| Algorithm::parse(collective, &format!("{}({key}={value})", entry.name));
        all.extend(numbers.iter().chain(&names).filter_map(|value| set(value).ok()));
    }
    all
}

/// The most that a rank takes, with the counts that it is sent, and the longest block.
fn taken_and_block_bytes(algorithm: &Algorithm, layout: &Layout, case: &Case) -> [usize; 2] {
    let measure = |(rank, problem): (usize, &Problem)| {
        let scratch_bytes = algorithm.schedule(layout, rank, problem).scratch_bytes;
        match &problem.extent {
            Extent::Even(bytes) => [scratch_bytes, *bytes],
            Extent::Varying { send, recv, node_counts } => {
                let longest = send.iter().chain(recv).map(|block| block.bytes).max();
                [scratch_bytes + size_of_val(&node_counts[..]), longest.unwrap_or(0)]
            }
        }
    };
    let problems = case.problems_for(algorithm, layout);
    let all = problems.iter().enumerate().map(measure);
    all.fold([0, 0], |most, each| [0, 1].map(|at| most[at].max(each[at])))
}

/// Says how an algorithm exceeds its declaration on `layout`, if it does.
fn excess(algorithm: &Algorithm, layout: &Layout) -> Option<String> {
    let collective = algorithm.collective();
    let even = Case::even(collective, BLOCK_BYTES);
    let other = Case { in_place: true, root: layout.size() / 2, ..even };
    let varied = [Case { skew: Some(1), ..even }, Case { bytes: 0, ..even }];
    let mut cases =
        [even, other].into_iter().chain(varied.into_iter().filter(|_| collective.varies()));
    cases.find_map(|case| {
        let [taken, block_bytes] = taken_and_block_bytes(algorithm, layout, &case);
        let declared = algorithm.scratch_bytes(layout, block_bytes);
        (taken > declared).then(|| format!("{algorithm} on {layout}, {case}: {taken} > {declared}"))
    })
}

#[test]
fn no_schedule_takes_more_than_is_declared() {
    let mut layouts = sweep::layouts(23);
    layouts.extend(["4x8", "16+1+1", "20+20"].map(layout));
    let mut failures = BTreeMap::new();
    for collective in Collective::ALL {
        for entry in &entries(collective)[1..] {
            let runs_on = |it: &&Layout| !entry.restrictions.one_node || it.shape().nodes == 1;
            for algorithm in settings(collective, entry) {
                let mut layouts = layouts.iter().filter(runs_on);
                if let Some(failure) = layouts.find_map(|layout| excess(&algorithm, layout)) {
                    failures.insert(format!("{algorithm:?}"), failure);
                }
            }
        }
    }
    assert!(failures.is_empty(), "{:#?}", failures.values());
}

/// What grows slowly with the ranks shows only on many.
#[test]
fn nor_does_one_on_many_ranks() {
    let layouts = ["1027", "33x31"].map(layout);
    let mut failures = Vec::new();
    for collective in Collective::ALL.into_iter().filter(|each| !each.varies()) {
        let case = Case { in_place: true, ..Case::even(collective, BLOCK_BYTES) };
        for entry in &entries(collective)[1..] {
            let algorithm = algorithm(collective, entry.name);
            let layout = &layouts[usize::from(!entry.restrictions.one_node)];
            for rank in [0, 1, 512, layout.size() - 1] {
                let schedule = algorithm.schedule(layout, rank, &case.problem(layout.size(), rank));
                let (taken, declared) =
                    (schedule.scratch_bytes, algorithm.scratch_bytes(layout, BLOCK_BYTES));
                if taken > declared {
                    failures.push(format!("{algorithm:?}, rank {rank}: {taken} > {declared}"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn only_scratch_out_of_proportion_is_unfit() {
    let layout = layout("1000x128");
    for (collective, name, bytes, fits) in [
        (Allreduce, "allgather_reduce", 8, true),
        (Allreduce, "allgather_reduce", 1 << 10, false),
        (Allreduce, "gather_bcast", usize::MAX >> 8, false),
        (Allreduce, "smp(network=allgather_reduce)", 1 << 10, true),
        (Allreduce, "smp(network=allgather_reduce)", 1 << 20, false),
        (Allreduce, "hierarchical(network=allgather_reduce,segment=1KiB)", 1 << 30, true),
        (Allreduce, "smp(network=ring)", 1 << 30, true),
        (Allreduce, "recursive_multiplying", 1 << 30, true),
        (Alltoall, "bruck", 1 << 20, true),
        (Alltoallv, "smp", 0, false),
        (Alltoallv, "multi_lane", 0, true),
    ] {
        let fit = algorithm(collective, name).fits_scratch(&layout, bytes, LIMIT_BYTES);
        assert_eq!(!matches!(fit, Err(Unfit::TooMuchScratch { .. })), fits, "{name} of {bytes}");
    }
}

#[test]
fn native_and_the_fallbacks_pass_any_limit() {
    let layout = layout("1000x128");
    for algorithm in
        Collective::ALL.into_iter().flat_map(|it| [Algorithm::native(it), Algorithm::fallback(it)])
    {
        assert_eq!(algorithm.fits_scratch(&layout, 1 << 30, 0), Ok(()), "{algorithm:?}");
    }
}
