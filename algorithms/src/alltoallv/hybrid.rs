//! Small blocks travel together between the nodes' leaders, while large ones go straight to their
//! ranks. Every rank that handles a block knows its size, so all agree on its way.

use crate::alltoall::smp::{self, relayed};
use crate::alltoall::transit::Transit;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "bundle the small blocks of each pair of nodes, and send the large ones directly",
    parameters: &[Parameter::count("small", 4096, "the most bytes of a block that is bundled")],
    cost: Cost { rounds: "3", bytes: "m((2c-1)(p-c) + c - 1)" },
    extra_vectors: smp::ENTRY.extra_vectors,
    races: &["", "small=256"],
    relayed,
    ..Entry::new("hybrid", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let small_bytes = arguments.number("small");
    Transit::by_way_of(b, call, &relayed(b.layout(), b.rank(), arguments), |from, to, bytes| {
        match from.node == to.node || bytes > small_bytes {
            true => [from.rank, to.rank],
            false => [from.neighbours[0], to.neighbours[0]],
        }
    });
}
