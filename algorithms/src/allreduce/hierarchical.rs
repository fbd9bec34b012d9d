//! A reduce at each level outwards, an allreduce among the outermost leaders, and a bcast at each
//! level inwards. All of these are pipelined when segmented.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "reduce level by level, allreduce at the top, broadcast back",
    restrictions: Restrictions::order(Order::ByDomain),
    parameters: &[
        Parameter::network(Collective::Allreduce, "recursive_doubling"),
        Parameter::node(Collective::Reduce, "binomial"),
        Parameter::node(Collective::Bcast, "binomial")
            .called("release", "the bcast at each level inside a node"),
        Parameter::SEGMENT,
    ],
    cost: Cost { rounds: "(n-1) max(lg N, lg c) + lg N + 2 lg c", bytes: "m lg p" },
    races: &[
        "release=shared_tree",
        "node=shared_tree,release=shared_tree",
        "network=rabenseifner,release=shared_tree,segment=64KiB",
        "network=ring,release=shared_tree,segment=128KiB",
        "network=ring,node=shared_sliced,release=shared_tree,segment=1MiB",
    ],
    ..Entry::new("hierarchical", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    levels::allreduce(b, b.layout().every_level(), call, arguments, arguments.segment_bytes());
}
