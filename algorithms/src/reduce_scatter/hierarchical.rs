//! A reduce at each level outwards, a reduce-scatter among the outermost leaders, and a scatter at
//! each level inwards.

use super::tiers;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "reduce level by level, reduce-scatter at the top, scatter back",
    restrictions: Restrictions::order(Order::ByDomain),
    parameters: &[
        Parameter::network(Collective::ReduceScatter, "butterfly"),
        Parameter::node(Collective::Reduce, "binomial"),
    ],
    cost: Cost { rounds: "lg c + lg N + 2", bytes: "m p (lg c + 1)" },
    extra_vectors: |_, _, _| 3,
    races: &["", "network=circulant", "network=ring,node=shared_sliced"],
    ..Entry::new("hierarchical", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    tiers::reduce_scatter(b, b.layout().every_level(), call, arguments);
}
