//! Each rank sends all that it has for a node to its counterpart there, which hands the blocks out.
//! A rank sends one message to each node instead of one to each rank.

use super::depot::Depot;
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "exchange with one rank of every node, then inside the node",
    cost: Cost { rounds: "2", bytes: "m(2p - c - N)" },
    ..Entry::new("locality_aware", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Depot::by_way_of(b, call, |from, to, _| {
        [from.rank, to.neighbours[from.seat % to.neighbours.len()]]
    });
}
