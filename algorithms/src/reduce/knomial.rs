//! The k-nomial tree, in rank order for any root.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "groups of k combine, then groups of groups",
    restrictions: Restrictions::order(Order::Ranks),
    parameters: &[Parameter::radix(4), Parameter::SEGMENT],
    cost: Cost { rounds: "n(k-1) log p", bytes: "m(k-1) log p" },
    races: &["", "radix=8"],
    ..Entry::new("knomial", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::knomial(b, call.root, arguments.radix());
    tree.reduce(b, call, arguments.segment_bytes());
}
