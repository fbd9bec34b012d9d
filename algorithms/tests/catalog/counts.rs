//! The count exchange gives a rank the counts that it needs, and few others.

use collsel_algorithms::Collective::{Alltoallv, Gatherv, Scatterv};
use collsel_algorithms::catalog::variants;
use collsel_algorithms::schedule::Step;
use collsel_algorithms::{Case, CountExchange, Extent, Problem};

use crate::schedules::steps;
use crate::{algorithm, layout};

fn node_counts(problem: &Problem) -> &[usize] {
    let Extent::Varying { node_counts, .. } = &problem.extent else { panic!("the counts vary") };
    node_counts
}

#[test]
fn a_rank_gets_only_the_counts_of_what_it_relays() {
    let (layout, nodes, width) = (&layout("1000x128"), 1000, 128);
    // Besides the one count from each rank of its node, so many from each of the others.
    for (name, rank, each) in [
        ("smp", 0, 2 * nodes * width),
        ("smp", 1, 0),
        ("hybrid", 1, 0),
        ("hierarchical", 1, 0),
        ("node_aggregated(leaders=100)", 1, 2 * nodes / 100 * width),
        ("node_aggregated(leaders=100)", 100, 0),
        ("locality_aware", 1, nodes),
        ("multi_lane", 1, nodes),
    ] {
        let exchange = CountExchange { algorithm: &algorithm(Alltoallv, name), layout, rank };
        assert_eq!(exchange.incoming_len(), width + (width - 1) * each, "{name}, rank {rank}");
    }
}

#[test]
fn the_exchange_delivers_what_schedules_are_proved_with() {
    for (collective, layout) in [Gatherv, Scatterv, Alltoallv].map(|it| (it, layout("ABBACCAA"))) {
        for algorithm in variants(collective, &layout).iter().filter(|it| it.relays()) {
            let case = Case { skew: Some(1), ..Case::even(collective, 1000) };
            let problems = case.problems_for(algorithm, &layout);
            let exchange = |rank| CountExchange { algorithm, layout: &layout, rank };
            let told = |owner, reader| {
                let schedule = exchange(owner).schedule();
                let record = steps(&schedule).find_map(|step| match *step {
                    Step::Send { to, data, .. } if to == reader && !collective.is_rooted() => {
                        Some(data)
                    }
                    Step::Copy { from, .. } if owner == reader || collective.is_rooted() => {
                        Some(from)
                    }
                    _ => None,
                });
                let record = record.expect("a record for every rank of the node");
                let [first, len] = [record.offset, record.bytes].map(|it| it / size_of::<usize>());
                exchange(owner).outgoing(&problems[owner])[first..][..len].to_vec()
            };
            for (rank, problem) in problems.iter().enumerate() {
                let owners = layout.node_ranks(layout.node_of(rank));
                let all: Vec<_> = owners.iter().flat_map(|&owner| told(owner, rank)).collect();
                assert_eq!(all, node_counts(problem), "{algorithm:?}, rank {rank}");
                assert_eq!(exchange(rank).mismatch(problem, &all), None);
            }
        }
    }
}

#[test]
fn a_rank_that_relays_nothing_still_checks_its_own_counts() {
    let (algorithm, layout) = (&algorithm(Alltoallv, "smp"), &layout("3+2"));
    let problem = &Case::even(Alltoallv, 4).problem(5, 1);
    let exchange = CountExchange { algorithm, layout, rank: 1 };
    assert_eq!(exchange.mismatch(problem, &[4, 4, 4]), None);
    assert_eq!(exchange.mismatch(problem, &[4, 4, 0]), Some((2, 4)));
}
