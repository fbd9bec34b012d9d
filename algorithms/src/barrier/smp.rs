//! The node-leader scheme: one rank of each node takes part in a barrier over the network.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "gather on each node, synchronise the leaders, release",
    parameters: &[Parameter::network(Collective::Barrier, "dissemination"), Parameter::radix(4)],
    cost: Cost { rounds: "2 log c + lg N", bytes: "0" },
    races: &[
        "",
        "network=dissemination(radix=4)",
        "network=recursive_doubling",
        "network=linear",
        "radix=16",
    ],
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, _: Call, arguments: &Arguments) {
    levels::barrier(b, b.layout().nodes_only(), arguments);
}
