//! Schedules grow with the number of ranks no faster than their stated costs.

use collsel_algorithms::Collective::{Allgather, Allreduce, Alltoall};
use collsel_algorithms::schedule::Step;
use collsel_algorithms::{Algorithm, Case, Layout, Problem, Shape};

use crate::costs::rounds;
use crate::logarithmic::{self, FEW_STEPS, RANKS_PER_NODE, busiest, steps};
use crate::{algorithm, layout};

#[test]
fn logarithmic_algorithms_take_few_steps() {
    let layout = Layout::uniform(Shape { nodes: 257, ranks_per_node: RANKS_PER_NODE });
    assert!(logarithmic::algorithms().any(|each| each == Algorithm::fallback(Allreduce)));
    let counts = logarithmic::algorithms().map(|algorithm| {
        let (rank, problem) = busiest(&algorithm, &layout);
        (steps(&algorithm.schedule(&layout, rank, &problem)), algorithm)
    });
    let long: Vec<_> =
        counts.filter(|&(steps, _)| steps > FEW_STEPS).map(|(_, each)| each).collect();
    // Their rounds are few, but their local copies grow in number with the ranks.
    assert_eq!(long, [algorithm(Allgather, "multi_leader"), algorithm(Alltoall, "bine")]);
}

#[test]
fn the_allreduce_fallback_takes_the_fewest_rounds_on_any_number_of_ranks() {
    for ranks in 1..=130_usize {
        let layout = layout(&ranks.to_string());
        let all = Case::even(Allreduce, 8).schedules(&Algorithm::fallback(Allreduce), &layout);
        let fewest = ranks.next_power_of_two().ilog2() as usize;
        assert_eq!(rounds(&all), fewest, "{ranks} ranks");
        for schedule in &all {
            let steps = schedule.strands[0].unrolled();
            let sends = steps.filter(|(step, _)| matches!(step, Step::Send { .. })).count();
            assert!(sends <= 2 * fewest, "{ranks} ranks");
        }
    }
}

#[test]
fn the_bine_butterfly_and_the_k_ring_meet_their_published_partners() {
    for (name, rank, expected) in [
        ("bine", 0, [1, 15, 3, 11]),
        ("bine", 7, [6, 8, 4, 12]),
        ("k_ring(group=4)", 7, [4, 4, 4, 11]),
    ] {
        let problem = Problem::even(Allreduce, 64);
        let schedule = algorithm(Allreduce, name).schedule(&layout("16"), rank, &problem);
        let peers = schedule.strands[0].unrolled().filter_map(|(step, _)| match step {
            Step::Send { to, .. } => Some(*to),
            _ => None,
        });
        assert_eq!(peers.take(4).collect::<Vec<_>>(), expected, "{name}");
    }
}
