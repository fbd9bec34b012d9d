//! One pipeline through the whole layout: trees inside the nodes feed a chain of their leaders.
//!
//! Whatever the placement, each node sends one vector.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "segments fan in on each node and flow along a chain of nodes",
    restrictions: Restrictions::order(Order::ByDomain),
    parameters: &[Parameter::radix(2), Parameter::SEGMENT],
    cost: Cost { rounds: "≤ n((k-1) log c + 1) + N", bytes: "m((k-1) log c + 1)" },
    races: &["segment=8KiB", "segment=16KiB", "segment=32KiB", "segment=64KiB", "segment=128KiB"],
    ..Entry::new("node_chain", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::layered(b, call.root, arguments.radix(), Tree::line);
    tree.reduce(b, call, arguments.segment_bytes());
}
