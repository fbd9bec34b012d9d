//! What the algorithms for long messages ask of the links between nodes, whatever the placement.

use std::collections::BTreeSet;

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::catalog::candidates;
use collsel_algorithms::cost::{Link, Model};
use collsel_algorithms::schedule::{Step, Strand};
use collsel_algorithms::{Case, Layout, Rank};

use crate::{algorithm, layout};

/// Four nodes of two ranks: by slot, by node, and in no order.
const PLACEMENTS: [&str; 3] = ["AABBCCDD", "ABCDABCD", "ABBCDACD"];

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// A call, the start of its algorithm's name, and the bytes that must enter a node of the four.
const TARGETS: [(Collective, usize, &str, usize); 8] = [
    (Bcast, 2 * MIB, "node_chain(window=4,", 2 * MIB),
    (Bcast, 8 * MIB, "node_chain(window=4,", 8 * MIB),
    (Allreduce, 2 * MIB, "leader_ring(", 3 * MIB),
    (Allreduce, 8 * MIB, "leader_ring(", 12 * MIB),
    (Allgather, 512 * KIB, "leader_ring(", 3 * MIB),
    (ReduceScatterBlock, 512 * KIB, "leader_ring(", 3 * MIB),
    (Alltoall, 512 * KIB, "node_pairwise(", 6 * MIB),
    (Alltoall, 512 * KIB, "node_pairwise(group=2,", 6 * MIB),
];

const GIGABIT: Link = Link { latency_us: 50.0, overhead_us: 10.0, us_per_byte: 8e-3 };

/// A message between nodes.
struct Crossing {
    from: Rank,
    to: Rank,
    bytes: usize,
}

/// What each strand of each rank receives from other nodes, in order.
fn crossings(case: Case, name: &str, layout: &Layout) -> Vec<Vec<Crossing>> {
    let of_strand = |to: Rank, strand: &Strand| {
        let crossing = |(step, _): (&Step, usize)| match *step {
            Step::Recv { from, into, .. } | Step::RecvReduce { from, into, .. }
                if layout.node_of(from) != layout.node_of(to) =>
            {
                Some(Crossing { from, to, bytes: into.bytes })
            }
            _ => None,
        };
        strand.unrolled().filter_map(crossing).collect::<Vec<_>>()
    };
    let mut all = Vec::new();
    for (rank, schedule) in
        case.schedules(&algorithm(case.collective, name), layout).iter().enumerate()
    {
        all.extend(schedule.strands.iter().map(|strand| of_strand(rank, strand)));
    }
    all.retain(|strand| !strand.is_empty());
    all
}

/// Runs `check` on each target and placement, with a name and the bytes that must enter a node.
fn for_targets(check: impl Fn(Case, &str, &Layout, usize)) {
    for (collective, bytes, start, least_bytes) in TARGETS {
        for layout in PLACEMENTS.map(layout) {
            for root in 0..if collective.is_rooted() { layout.size() } else { 1 } {
                let case = Case { root, ..Case::even(collective, bytes) };
                check(case, &format!("{start}segment=32KiB)"), &layout, least_bytes);
            }
        }
    }
}

#[test]
fn every_link_carries_the_least_possible() {
    for_targets(|case, name, layout, least_bytes| {
        let (mut sent, mut received) = ([0; 4], [0; 4]);
        for &Crossing { from, to, bytes } in crossings(case, name, layout).iter().flatten() {
            assert!(bytes <= 32 * KIB, "{name} on {layout}, {case}");
            sent[layout.node_of(from)] += bytes;
            received[layout.node_of(to)] += bytes;
        }
        // In a bcast one node receives nothing, and one sends nothing.
        let mut expected = [least_bytes; 4];
        expected[0] = if case.collective == Bcast { 0 } else { least_bytes };
        sent.sort_unstable();
        received.sort_unstable();
        assert_eq!([sent, received], [expected; 2], "{name} on {layout}, {case}");
    });
}

#[test]
fn a_node_hears_from_one_other_at_a_time() {
    for_targets(|case, name, layout, _| {
        let strands = crossings(case, name, layout);
        for node in 0..4 {
            let (mut orders, mut connections) = (BTreeSet::new(), BTreeSet::new());
            for strand in strands.iter().filter(|strand| layout.node_of(strand[0].to) == node) {
                let mut order: Vec<_> = strand.iter().map(|it| layout.node_of(it.from)).collect();
                order.dedup();
                orders.insert(order);
                connections.extend(strand.iter().map(|it| (it.from, it.to)));
            }
            let sources = if case.collective == Alltoall { 3 } else { 1 };
            let each = match name {
                _ if name.starts_with("node_pairwise(segment") => 4,
                _ if name.starts_with("leader_ring") => 2,
                _ => 1,
            };
            assert!(orders.len() <= 1 && orders.iter().all(|order| order.len() == sources));
            assert_eq!(connections.len(), orders.len() * sources * each, "{name} on {layout}");
        }
    });
}

#[test]
fn two_leaders_share_a_link_evenly_in_messages_of_one_size() {
    for layout in PLACEMENTS.map(layout) {
        // Each pipeline has 40 KiB of each node's block.
        let case = Case::even(Allreduce, 640 * KIB);
        let mut received = [0; 8];
        for it in crossings(case, "leader_ring(segment=32KiB)", &layout).iter().flatten() {
            assert_eq!(it.bytes, 20 * KIB, "on {layout}");
            received[it.to] += it.bytes;
        }
        assert_eq!(received, [480 * KIB; 8], "on {layout}");
    }
}

#[test]
fn the_model_keeps_the_links_busy() {
    let model = Model { between_nodes: GIGABIT, ..Model::default() };
    for_targets(|case, name, layout, least_bytes| {
        let time_us = model.case_us(&algorithm(case.collective, name), layout, &case);
        let ratio = time_us / (least_bytes as f64 * GIGABIT.us_per_byte);
        assert!((1.0..1.1).contains(&ratio), "{name} on {layout}, {case}: {ratio}");
    });
}

#[test]
fn they_are_raced_with_segments_that_need_no_handshake() {
    for (collective, bytes, start, _) in TARGETS {
        for layout in [PLACEMENTS[0], PLACEMENTS[1], "64x128"].map(layout) {
            let all = candidates(collective, &layout, bytes * layout.shape().nodes / 4);
            for size in ["16KiB", "32KiB"] {
                let wanted = algorithm(collective, &format!("{start}segment={size})"));
                assert!(all.contains(&wanted), "{wanted:?} on {layout}");
            }
        }
    }
}
