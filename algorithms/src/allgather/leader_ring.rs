//! Rings among node leaders, in several pipelines, with the work inside the nodes overlapped.
//!
//! Whatever the placement, a node receives only the other nodes' blocks, and each of them once.

use crate::patterns::leader_ring::{self, RACES, Stage, ranks_behind};
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "k pipelines share on each node, go round a ring of nodes, and fan out",
    parameters: &[Parameter::SEGMENT, Parameter::pipelines(4), Parameter::LEADERS],
    cost: Cost { rounds: "N + ceil(n/k)(p-c)", bytes: "≤ m(p + (p-c)/L)" },
    races: RACES,
    streams: true,
    ..Entry::new("leader_ring", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (me, layout, blocks) = (b.rank(), b.layout(), Blocks::of_output(b, call));
    let (home, leaders) = (layout.node_of(me), leader_ring::leaders(b, arguments));
    let neighbours = || layout.node_ranks(home).iter().copied().filter(|&rank| rank != me);
    leader_ring::run(b, blocks.longest(), &leaders, arguments, |b, stage, leader, cut| {
        let piece = |rank| cut(blocks.get(rank));
        match stage {
            Stage::Collect => {
                b.multicast(neighbours(), cut(call.input));
                neighbours().for_each(|rank| b.recv(rank, piece(rank)));
                b.copy(cut(call.input), piece(me));
            }
            Stage::Circle => {
                for hops in 1..b.size() {
                    for &rank in ranks_behind(b, hops - 1) {
                        b.send(b.after(1), piece(rank));
                    }
                    for &rank in ranks_behind(b, hops) {
                        b.recv(b.before(1), piece(rank));
                    }
                    b.wait();
                }
            }
            Stage::Release => {
                for rank in (0..b.size()).filter(|&rank| layout.node_of(rank) != home) {
                    leader.down.bcast(b, piece(rank), 0, Delivery::Shared);
                }
            }
        }
    });
}
