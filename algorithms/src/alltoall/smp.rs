//! The node-leader scheme: a gather inside each node, an alltoall among one rank of each, and a
//! scatter inside each node.

use super::transit::Transit;
use crate::prelude::*;
use crate::relayed::Relayed;
use crate::{Layout, Rank};

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "gather on each node, exchange among leaders, scatter",
    cost: Cost { rounds: "3", bytes: "m(c(p-c) + (c-1)(p-1))" },
    extra_vectors: |_, layout, _| 4 * layout.shape().ranks_per_node,
    short_only: true,
    relayed,
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Transit::by_way_of(b, call, &relayed(b.layout(), b.rank(), arguments), |from, to, _| {
        [from.neighbours[0], to.neighbours[0]]
    });
}

/// A node's leader relays everything.
pub(crate) fn relayed(layout: &Layout, rank: Rank, _: &Arguments) -> Relayed {
    match layout.nodes_only().place(rank) {
        (_, 0) => Relayed::for_node(layout, rank, [(); 2].map(|()| (0..layout.size()).collect())),
        _ => Relayed::default(),
    }
}
