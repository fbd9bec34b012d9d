//! The node-leader scheme: a gather inside each node, an alltoall among one rank of each, and a
//! scatter inside each node.

use super::depot::Depot;
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "gather on each node, exchange among leaders, scatter",
    cost: Cost { rounds: "3", bytes: "m(c(p-c) + (c-1)(p-1))" },
    hoards: true,
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Depot::by_way_of(b, call, |from, to, _| [from.neighbours[0], to.neighbours[0]]);
}
