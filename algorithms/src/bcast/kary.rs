//! A pipeline down the complete binary or k-ary tree.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "segments flow down a tree with k children to a rank",
    parameters: &[Parameter::radix(2), Parameter::SEGMENT],
    cost: Cost { rounds: "n - 1 + log p", bytes: "k m" },
    races: &["segment=32KiB"],
    ..Entry::new("kary", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::kary(b, call.root, arguments.radix());
    tree.bcast(b, call.output, arguments.segment_bytes(), Delivery::Separate);
}
