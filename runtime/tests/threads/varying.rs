//! Calls whose blocks change every time.

use std::ops::Range;

use collsel::algorithms::Collective::{self, *};
use collsel::algorithms::catalog::variants;
use collsel::{Communicator, InPlace, call, testing};

use crate::{force, options, pattern};

/// The blocks that every rank has for every rank in one call, in elements.
struct Traffic(Vec<Vec<usize>>);

impl Traffic {
    /// Each pair keeps to one of `ranges` for as long as `shape` stays the same.
    fn new(ranks: usize, ranges: &[Range<usize>], shape: u64, turn: u64) -> Self {
        let [mut shape, mut turn] = [shape, turn].map(fastrand::Rng::with_seed);
        let mut count = |_| turn.usize(shape.choice(ranges).unwrap().clone());
        Self((0..ranks).map(|_| (0..ranks).map(&mut count).collect()).collect())
    }

    fn block(&self, from: usize, to: usize) -> Vec<u64> {
        pattern(10 * from + to, self.0[from][to])
    }

    /// Makes the call, and checks all of its output.
    fn check(&self, comm: &Communicator, collective: Collective, in_place: bool) {
        let (me, root) = (comm.rank(), comm.size() - 1);
        let each = |block: &dyn Fn(usize) -> Vec<u64>| spread((0..comm.size()).map(block));
        let (input, sent) = each(&|to| self.block(me, to));
        let (wanted, blocks) = match collective {
            Alltoallv => each(&|from| self.block(from, me)),
            Scatterv => (self.block(root, me), Vec::new()),
            _ => each(&|from| self.block(from, 0)),
        };
        let (own, mut output) = (self.block(me, 0), vec![0; wanted.len()]);
        match collective {
            Alltoallv => comm.alltoallv(&input, &mut output, &sent, &blocks),
            Scatterv => comm.scatterv(&input, &mut output, &sent, root),
            Gatherv => comm.gatherv(&own, &mut output, &blocks, root),
            _ if in_place => {
                output[blocks[me].clone()].copy_from_slice(&own);
                comm.allgatherv(InPlace, &mut output, &blocks)
            }
            _ => comm.allgatherv(&own, &mut output, &blocks),
        }
        .unwrap();
        assert!(output == wanted || collective == Gatherv && me != root, "{:?}", self.0);
    }
}

/// Blocks in one buffer, with a gap after those of odd length.
fn spread(blocks: impl Iterator<Item = Vec<u64>>) -> (Vec<u64>, Vec<Range<usize>>) {
    let mut buffer = Vec::new();
    let place = |block: Vec<u64>| {
        let start = buffer.len();
        buffer.extend(block.iter().chain(&vec![0; block.len() % 2]));
        start..start + block.len()
    };
    let ranges = blocks.map(place).collect();
    (buffer, ranges)
}

#[test]
fn every_algorithm_is_right_whether_or_not_a_plan_is_used_again() {
    // Empty, in the ring, in a packet, and longer.
    let ranges = [0..1, 1..5, 5..33, 5..33, 1..5, 33..70];
    for layout in ["2", "3", "2+2"] {
        testing::run_with(layout, options("inline_bytes=32 packet_bytes=256"), |comm| {
            for collective in [Allgatherv, Gatherv, Scatterv, Alltoallv] {
                for algorithm in variants(collective, comm.layout()) {
                    comm.force(collective, Some(algorithm));
                    for turn in 0..9 {
                        let shape = turn / 3;
                        let ranges = &ranges[..[5, 3, 6][shape as usize]];
                        let traffic = Traffic::new(comm.size(), ranges, shape, turn);
                        traffic.check(comm, collective, shape == 1 && comm.rank() == 0);
                    }
                }
            }
        });
    }
}

#[test]
fn short_blocks_of_new_lengths_need_no_new_plan() {
    testing::run("3", |comm| {
        for (collective, name) in [
            (Allgatherv, "direct"),
            (Gatherv, "linear"),
            (Scatterv, "linear"),
            (Alltoallv, "pairwise"),
        ] {
            force(comm, collective, name);
            let before = comm.counters().plans;
            for turn in 0..50 {
                Traffic::new(3, &[17..33, 3000..4097], 0, turn).check(comm, collective, false);
            }
            // The sizes that allgatherv is chosen by may lie on both sides of a power of two.
            let most = if collective == Allgatherv { 2 } else { 1 };
            assert!((1..=most).contains(&(comm.counters().plans - before)), "{collective}");
        }
    });
}

#[test]
fn a_call_in_flight_keeps_its_blocks() {
    testing::run("2", |comm| {
        let start = |count: usize| {
            let blocks = [0..count, count..2 * count];
            let call = call::allgatherv(pattern(comm.rank(), count), vec![0; 2 * count], &blocks);
            (count, comm.start(call).unwrap())
        };
        for (count, request) in Vec::from_iter((1..20).map(start)) {
            assert_eq!(request.wait().output, [pattern(0, count), pattern(1, count)].concat());
        }
    });
}

#[test]
fn allgatherv_changes_its_algorithm_at_the_rules_size() {
    let file = tempfile::NamedTempFile::with_suffix(".yaml").unwrap();
    let rules = "[{from: 0, algorithm: direct}, {from: 1KiB, algorithm: gather_bcast}]";
    let layout = format!("{{nodes: 1, ranks_per_node: 3, allgatherv: {rules}}}");
    std::fs::write(&file, format!("version: 1\nlayouts: [{layout}]")).unwrap();
    testing::run_with("3", options("").profile(file.path()), |comm| {
        let packets = |count: usize| {
            let before = comm.counters().packets;
            Traffic(vec![vec![count; 3]; 3]).check(comm, Allgatherv, false);
            comm.counters().packets - before
        };
        let [direct, ..] = [127, 128].map(packets);
        let plans = comm.counters().plans;
        assert_eq!((packets(100), comm.counters().plans), (direct, plans));
        // That algorithm packs blocks together, so it has a plan for each set of counts.
        packets(130);
        assert!(comm.counters().plans > plans);
    });
}
