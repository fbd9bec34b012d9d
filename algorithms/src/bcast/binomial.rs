//! The binomial tree: the number of ranks that have the data doubles in each round.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "every rank that has the data sends it on, farthest first",
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n - 1 + lg p", bytes: "m lg p" },
    races: &["", "segment=32KiB"],
    ..Entry::new("binomial", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::knomial(b, call.root, 2);
    tree.bcast(b, call.output, arguments.segment_bytes(), Delivery::Separate);
}
