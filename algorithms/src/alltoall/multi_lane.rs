//! A lane is the ranks that have the same index on their nodes. Blocks first move to the lane of
//! their destination, so every rank drives the network and what crosses it needs no further hop.

use super::transit::Transit;
use crate::prelude::*;
use crate::relayed::Relayed;
use crate::{Layout, Rank};

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "exchange inside the node, then along each lane",
    cost: Cost { rounds: "2", bytes: "m(2p - c - N)" },
    extra_vectors: |_, layout, _| 2 * lanes::unevenness(layout),
    relayed,
    ..Entry::new("multi_lane", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Transit::by_way_of(b, call, &relayed(b.layout(), b.rank(), arguments), |from, to, _| {
        [from.neighbours[to.seat % from.neighbours.len()], to.rank]
    });
}

fn relayed(layout: &Layout, rank: Rank, _: &Arguments) -> Relayed {
    Relayed::for_node(layout, rank, [lanes::counterparts(layout, rank), Vec::new()])
}
