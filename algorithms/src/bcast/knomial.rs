//! The k-nomial tree: the number of ranks that have the data grows `k`-fold in each round.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "every rank that has the data sends it to k-1 more",
    parameters: &[Parameter::radix(4), Parameter::SEGMENT],
    cost: Cost { rounds: "n - 1 + log p", bytes: "m(k-1) log p" },
    races: &["", "radix=8"],
    ..Entry::new("knomial", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::knomial(b, call.root, arguments.radix());
    tree.bcast(b, call.output, arguments.segment_bytes(), Delivery::Separate);
}
