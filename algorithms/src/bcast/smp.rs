//! The node-leader scheme: a broadcast among one rank of each node, and then inside each node.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "broadcast among node leaders, then through shared memory",
    parameters: &[
        Parameter::network(Collective::Bcast, "binomial"),
        Parameter::node(Collective::Bcast, "shared_tree"),
    ],
    cost: Cost { rounds: "lg N + 1", bytes: "m(lg N + 1)" },
    races: &[
        "",
        "network=knomial",
        "node=shared_tree(radix=256)",
        "network=scatter_doubling",
        "network=scatter_ring",
        "network=chain(segment=32KiB)",
        "network=circulant(segment=32KiB)",
    ],
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    levels::bcast(b, b.layout().nodes_only(), call, arguments, 0);
}
