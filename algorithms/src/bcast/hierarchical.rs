//! A broadcast among the leaders of each level in turn, with the levels pipelined when segmented.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "broadcast level by level, outermost first",
    parameters: &[
        Parameter::network(Collective::Bcast, "binomial"),
        Parameter::node(Collective::Bcast, "binomial"),
        Parameter::SEGMENT,
    ],
    cost: Cost { rounds: "(n-1) max(lg N, lg c) + lg p", bytes: "m lg p" },
    races: &[
        "",
        "node=shared_tree",
        "node=shared_tree,segment=32KiB",
        "network=chain,node=shared_tree,segment=32KiB",
    ],
    ..Entry::new("hierarchical", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    levels::bcast(b, b.layout().every_level(), call, arguments, arguments.segment_bytes());
}
