//! Each rank sends all that it has for a node to its counterpart there, which hands the blocks out.
//! A rank sends one message to each node instead of one to each rank.

use super::transit::Transit;
use crate::prelude::*;
use crate::relayed::Relayed;
use crate::{Layout, Rank};

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "exchange with one rank of every node, then inside the node",
    cost: Cost { rounds: "2", bytes: "m(2p - c - N)" },
    extra_vectors: |_, layout, _| 2 * lanes::unevenness(layout),
    relayed,
    ..Entry::new("locality_aware", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Transit::by_way_of(b, call, &relayed(b.layout(), b.rank(), arguments), |from, to, _| {
        [from.rank, to.neighbours[from.seat % to.neighbours.len()]]
    });
}

fn relayed(layout: &Layout, rank: Rank, _: &Arguments) -> Relayed {
    Relayed::for_node(layout, rank, [Vec::new(), lanes::counterparts(layout, rank)])
}
