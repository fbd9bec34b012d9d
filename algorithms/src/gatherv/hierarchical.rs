//! Blocks go up a k-nomial tree at each level inside a node. Node leaders talk to the root itself.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "gather level by level on each node, then at the root",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log c + 1", bytes: "m(p-1)" },
    races: &["", "radix=8"],
    relays: true,
    ..Entry::new("hierarchical", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Fan::nodes_at_root(b, b.layout().every_level(), call.root, arguments.radix()).gather(b, call);
}
