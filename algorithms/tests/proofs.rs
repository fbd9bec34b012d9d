//! A quick, seeded share of the sweep that the `prove` example runs in full.

use std::collections::{BTreeMap, BTreeSet};

use collsel_algorithms::checker::sweep;
use collsel_algorithms::{Collective, catalog};
use fastrand::Rng;

/// For each band of rank counts: how many subjects of each variant, and how many cases of each.
const SHARES: [(usize, usize, usize); 3] = [(8, 12, 6), (17, 4, 4), (33, 1, 3)];

fn prove_a_share(collective: Collective) {
    let mut random = Rng::with_seed(collective as u64);
    let mut reached = BTreeSet::new();
    let mut failures = BTreeMap::new();
    let mut fewest_ranks = 1;
    for (most_ranks, subject_count, case_count) in SHARES {
        let mut by_variant = BTreeMap::<String, Vec<_>>::new();
        for subject in
            (fewest_ranks..=most_ranks).flat_map(|ranks| sweep::subjects(collective, ranks))
        {
            by_variant.entry(subject.algorithm.to_string()).or_default().push(subject);
        }
        fewest_ranks = most_ranks + 1;
        for subjects in by_variant.values() {
            for subject in random.choose_multiple(subjects, subject_count) {
                let entry = subject.algorithm.entry().name;
                for case in random.choose_multiple(subject.cases(), case_count) {
                    if let Err(failure) = subject.prove(&case) {
                        failures.entry(entry).or_insert(failure);
                    }
                }
                reached.insert(entry);
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    for entry in &catalog::entries(collective)[1..] {
        assert!(reached.contains(entry.name), "no variant of {} was proved", entry.name);
    }
}

macro_rules! shares {
    ($($test:ident: $collective:ident,)*) => {
        $(#[test]
        fn $test() {
            prove_a_share(Collective::$collective);
        })*

        #[test]
        fn every_collective_has_a_share() {
            assert_eq!([$(Collective::$collective),*], Collective::ALL);
        }
    };
}

shares! {
    barrier: Barrier,
    bcast: Bcast,
    reduce: Reduce,
    allreduce: Allreduce,
    allgather: Allgather,
    allgatherv: Allgatherv,
    alltoall: Alltoall,
    alltoallv: Alltoallv,
    alltoallw: Alltoallw,
    gather: Gather,
    gatherv: Gatherv,
    scatter: Scatter,
    scatterv: Scatterv,
    reduce_scatter: ReduceScatter,
    reduce_scatter_block: ReduceScatterBlock,
    scan: Scan,
    exscan: Exscan,
}
