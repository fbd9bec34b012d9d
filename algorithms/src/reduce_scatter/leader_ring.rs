//! Rings among node leaders, in several pipelines, with the work inside the nodes overlapped.
//!
//! Whatever the placement, a node sends one partial sum of each block that belongs to another.

use crate::patterns::leader_ring::{self, RACES, Stage, ranks_behind};
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "k pipelines reduce on each node, go round a ring of nodes, and hand out",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::SEGMENT, Parameter::pipelines(4), Parameter::LEADERS],
    cost: Cost { rounds: "ceil(n/k) p lg c + N", bytes: "≤ m(p lg c + (p-c)/L)" },
    races: RACES,
    streams: true,
    ..Entry::new("leader_ring", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (me, input) = (b.rank(), Blocks::of_input(b, call));
    let neighbours = b.layout().node_ranks(b.layout().node_of(me));
    let leaders = leader_ring::leaders(b, arguments);
    let adds = leaders.iter().any(|leader| leader.rank == me || !leader.up.is_leaf());
    let sums = if adds { input.of(b.scratch(call.input.bytes)) } else { input };
    leader_ring::run(b, input.longest(), &leaders, arguments, |b, stage, leader, cut| {
        let sum = |rank| cut(sums.get(rank));
        match stage {
            Stage::Collect => {
                for rank in 0..b.size() {
                    leader.up.reduce(b, Call::new(cut(input.get(rank)), sum(rank), 0), 0);
                }
            }
            Stage::Circle => {
                for hops in 1..b.size() {
                    for &rank in ranks_behind(b, hops) {
                        b.send(b.after(1), sum(rank));
                    }
                    for &rank in ranks_behind(b, hops + 1) {
                        b.recv_reduce(b.before(1), sum(rank), sum(rank));
                    }
                    b.wait();
                }
            }
            Stage::Release if me == leader.rank => {
                neighbours
                    .iter()
                    .filter(|&&rank| rank != me)
                    .for_each(|&rank| b.send(rank, sum(rank)));
                b.copy(sum(me), cut(call.output));
            }
            Stage::Release => b.recv(leader.rank, cut(call.output)),
        }
    });
}
