//! A lane is the ranks that have the same index on their nodes. Blocks first move to the lane of
//! their destination, so every rank drives the network and what crosses it needs no further hop.

use super::depot::Depot;
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "exchange inside the node, then along each lane",
    cost: Cost { rounds: "2", bytes: "m(2p - c - N)" },
    ..Entry::new("multi_lane", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Depot::by_way_of(b, call, |from, to, _| {
        [from.neighbours[to.seat % from.neighbours.len()], to.rank]
    });
}
