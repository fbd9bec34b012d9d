//! Rings among node leaders, in several pipelines, with the work inside the nodes overlapped.
//!
//! Whatever the placement, a link carries `2m(N-1)/N` bytes each way, which is the least possible.

use crate::patterns::leader_ring::{self, RACES, Stage};
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "k pipelines reduce on each node, go twice round a ring of nodes, and fan out",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::NODE_SEGMENT, Parameter::pipelines(4), Parameter::LEADERS],
    cost: Cost { rounds: "≤ ceil(n/(k N)) N (lg c + 3)", bytes: "≤ m(lg c + 2(N-1)/(N L))" },
    races: RACES,
    streams: true,
    ..Entry::new("leader_ring", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let nodes = b.layout().shape().nodes;
    let leaders = leader_ring::leaders(b, arguments);
    let blocks = Blocks::among(b, call.output, nodes);
    leader_ring::run(b, blocks.longest(), &leaders, arguments, |b, stage, leader, cut| {
        let sum = |node| cut(blocks.get(node));
        match stage {
            Stage::Collect => {
                for node in 0..nodes {
                    leader.up.reduce(
                        b,
                        Call::new(cut(blocks.of(call.input).get(node)), sum(node), 0),
                        0,
                    );
                }
            }
            Stage::Circle => {
                // The first lap reduces each block, and the second spreads it.
                for hops in 0..2 * (nodes - 1) {
                    let [give, take] = [hops, hops + 1].map(|hops| sum(b.before(hops % nodes)));
                    b.send(b.after(1), give);
                    match hops < nodes - 1 {
                        true => b.recv_reduce(b.before(1), take, take),
                        false => b.recv(b.before(1), take),
                    }
                    b.wait();
                }
            }
            Stage::Release => {
                (0..nodes).for_each(|node| leader.down.bcast(b, sum(node), 0, Delivery::Shared));
            }
        }
    });
}
