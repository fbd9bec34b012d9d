//! The node-leader scheme: one rank of each node gathers its blocks, exchanges them with the other
//! leaders, and shares the result.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "allgather among node leaders, with shared memory either side",
    parameters: super::hierarchical::PARAMETERS,
    cost: Cost { rounds: "lg N + 2", bytes: "m(2p-c)" },
    races: &[
        "",
        "network=direct",
        "network=recursive_doubling",
        "network=circulant",
        "network=ring",
    ],
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    super::hierarchical::by_levels(b, b.layout().nodes_only(), call, arguments);
}
