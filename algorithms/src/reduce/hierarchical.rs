//! A reduce among the leaders of each level in turn, with the levels pipelined when segmented.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "reduce level by level, innermost first",
    restrictions: Restrictions::order(Order::ByDomain),
    parameters: &[
        Parameter::network(Collective::Reduce, "binomial"),
        Parameter::node(Collective::Reduce, "binomial"),
        Parameter::SEGMENT,
    ],
    cost: Cost { rounds: "(n-1) max(lg N, lg c) + lg p", bytes: "m lg p" },
    races: &[
        "",
        "segment=32KiB",
        "network=chain,segment=32KiB",
        "node=shared_sliced,segment=128KiB",
    ],
    ..Entry::new("hierarchical", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    levels::reduce(b, b.layout().every_level(), call, arguments, arguments.segment_bytes());
}
