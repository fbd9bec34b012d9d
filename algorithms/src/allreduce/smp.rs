//! The node-leader scheme: a reduce inside each node, an allreduce among one rank of each, and a
//! bcast inside each node.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "reduce on each node, allreduce among leaders, share the result",
    restrictions: Restrictions::order(Order::ByNode),
    parameters: &[
        Parameter::network(Collective::Allreduce, "recursive_doubling"),
        Parameter::node(Collective::Reduce, "binomial"),
        Parameter::node(Collective::Bcast, "shared_tree")
            .called("release", "the bcast at each level inside a node"),
    ],
    cost: Cost { rounds: "lg c + lg N + 1", bytes: "m lg p" },
    races: &[
        "",
        "node=shared_tree",
        "network=recursive_multiplying",
        "network=reduce_bcast",
        "network=rabenseifner",
        "network=rabenseifner,node=shared_sliced",
        "network=ring",
        "network=ring(segment=32KiB)",
    ],
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    levels::allreduce(b, b.layout().nodes_only(), call, arguments, 0);
}
