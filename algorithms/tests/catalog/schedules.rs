//! Schedules hold no more than they need to.

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::catalog::variants;
use collsel_algorithms::schedule::{Buffer, Step};
use collsel_algorithms::{Case, Layout, Problem, Schedule, Shape};

use crate::{algorithm, layout};

pub fn steps(schedule: &Schedule) -> impl Iterator<Item = &Step> {
    schedule.strands.iter().flat_map(|strand| &strand.phases).flat_map(|phase| &phase.steps)
}

/// The kinds of the steps, without their fields.
pub fn outline(schedule: &Schedule) -> String {
    let kinds = steps(schedule).map(|step| format!("{step:?}").split(' ').take(1).collect());
    kinds.collect::<Vec<String>>().join(" ")
}

#[test]
fn two_ranks_do_the_least_possible() {
    for (collective, name, expected) in [
        (Barrier, "dissemination", ["Send Recv Wait"; 2]),
        (Bcast, "binomial", ["Send Wait", "Recv Wait"]),
        (Reduce, "binomial", ["RecvReduce Wait", "Send Wait"]),
        (Allreduce, "recursive_doubling", ["Send RecvReduce Wait"; 2]),
        (ReduceScatterBlock, "butterfly", ["Send RecvReduce Wait"; 2]),
        (ReduceScatterBlock, "recursive_halving", ["Send RecvReduce Wait"; 2]),
        (ReduceScatterBlock, "interleaved_halving", ["Send RecvReduce Wait"; 2]),
        (ReduceScatterBlock, "circulant", ["Send RecvReduce Wait"; 2]),
        (ReduceScatterBlock, "ring", ["Send RecvReduce Wait"; 2]),
        (ReduceScatterBlock, "pat", ["Send RecvReduce Wait"; 2]),
        (Alltoall, "pairwise", ["Send Recv Copy Wait"; 2]),
        (Alltoallv, "linear", ["Send Recv Copy Wait"; 2]),
        (Scan, "recursive_doubling", ["Send Copy Wait", "RecvReduce Wait"]),
        (Exscan, "recursive_doubling", ["Send Wait", "Recv Wait"]),
        (Allreduce, "shared_direct", ["Send RecvReduce Wait"; 2]),
        (Allreduce, "ring", ["Send RecvReduce Wait Send Recv Wait"; 2]),
        (Allreduce, "smp", ["RecvReduce Wait Send Wait", "Send Wait Recv Wait"]),
    ] {
        let all = Case::even(collective, 64).schedules(&algorithm(collective, name), &layout("2"));
        assert_eq!(all.iter().map(outline).collect::<Vec<_>>(), expected, "{name}");
        assert!(all.iter().all(|each| each.scratch_bytes + each.events == 0), "{name}");
    }
}

#[test]
fn no_step_is_idle() {
    for collective in Collective::ALL {
        for (layout, bytes) in [("1", 8), ("5", 3), ("ABBACCA", 0), ("ABBACCA", 101)] {
            let layout = crate::layout(layout);
            for variant in variants(collective, &layout) {
                for schedule in Case::even(collective, bytes).schedules(&variant, &layout) {
                    let outline = outline(&schedule);
                    assert!(!outline.starts_with("Wait") && !outline.contains("Wait Wait"));
                    assert!(bytes > 0 || collective == Barrier || outline.is_empty());
                    let mut phases = schedule.strands.iter().flat_map(|strand| &strand.phases);
                    assert!(phases.all(|phase| !phase.steps.is_empty()), "{variant:?}");
                }
            }
        }
    }
}

#[test]
fn schedules_do_not_grow_with_the_message() {
    let layout = layout("3+2+1");
    for collective in [Bcast, Reduce, Allreduce] {
        for variant in variants(collective, &layout) {
            let all = Case::even(collective, (1 << 36) + 1).schedules(&variant, &layout);
            assert!(all.iter().all(|each| steps(each).count() < 2000), "{variant:?}");
        }
    }
}

#[test]
fn a_million_ranks_take_few_steps() {
    let layout = Layout::uniform(Shape { nodes: 7813, ranks_per_node: 128 });
    for (collective, names) in [
        (Barrier, "dissemination recursive_doubling knomial smp hierarchical"),
        (Allgather, "bruck circulant recursive_doubling sparbit bine gather_bcast smp"),
        (Gather, "binomial knomial bine smp hierarchical"),
        (Scatter, "binomial knomial bine smp hierarchical"),
        (Bcast, "binomial chain scatter_doubling circulant(segment=64) smp node_chain"),
        (Reduce, "binomial rabenseifner double_tree circulant(segment=64) hierarchical"),
        (Allreduce, "recursive_doubling rabenseifner circulant hierarchical(segment=64)"),
        (Alltoall, "bruck"),
        (ReduceScatterBlock, "reduce_then_scatter butterfly recursive_halving circulant bine"),
        (ReduceScatterBlock, "interleaved_halving recursive_doubling smp hierarchical"),
        (Scan, "recursive_doubling dissemination binomial smp hierarchical"),
        (Exscan, "recursive_doubling dissemination binomial smp hierarchical"),
    ] {
        for name in names.split(' ') {
            for rank in [0, 128, 777_777, layout.size() - 1] {
                let problem = Problem::even(collective, 1 << 20);
                let schedule = algorithm(collective, name).schedule(&layout, rank, &problem);
                assert!((1..400).contains(&steps(&schedule).count()), "{collective} {name}");
            }
        }
    }
}

#[test]
fn a_segmented_reduction_reuses_aligned_scratch() {
    let case = Case { element_bytes: 24, ..Case::even(Reduce, 24_000) };
    let root = &case.schedules(&algorithm(Reduce, "shared_tree(segment=240)"), &layout("4"))[0];
    let rooms = steps(root).filter_map(|step| match step {
        Step::Recv { into, .. } if into.buffer == Buffer::Scratch => Some(into.offset),
        _ => None,
    });
    assert_eq!(rooms.collect::<Vec<_>>(), [0, 384]);
    assert_eq!(root.scratch_bytes, 624);
}
