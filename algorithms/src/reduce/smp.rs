//! The node-leader scheme: a reduce inside each node, and then among one rank of each.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "reduce through shared memory, then among node leaders",
    restrictions: Restrictions::order(Order::ByNode),
    parameters: &[
        Parameter::network(Collective::Reduce, "binomial"),
        Parameter::node(Collective::Reduce, "binomial"),
    ],
    cost: Cost { rounds: "lg c + lg N", bytes: "m lg p" },
    races: &[
        "",
        "node=shared_tree",
        "network=knomial",
        "network=rabenseifner,node=shared_sliced",
        "network=chain(segment=32KiB)",
    ],
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    levels::reduce(b, b.layout().nodes_only(), call, arguments, 0);
}
