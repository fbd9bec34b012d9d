//! The node-leader scheme: a reduce inside each node, a reduce-scatter among one rank of each, and a
//! scatter inside each node.

use super::tiers;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "reduce on each node, reduce-scatter among leaders, scatter",
    restrictions: Restrictions::order(Order::ByNode),
    parameters: &[
        Parameter::network(Collective::ReduceScatter, "butterfly"),
        Parameter::node(Collective::Reduce, "binomial"),
    ],
    cost: Cost { rounds: "lg c + lg N + 2", bytes: "m p (lg c + 1)" },
    extra_vectors: |_, _, _| 3,
    races: &["", "network=circulant", "network=ring,node=shared_sliced"],
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    tiers::reduce_scatter(b, b.layout().nodes_only(), call, arguments);
}
