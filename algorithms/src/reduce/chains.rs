//! Pipelines along several chains that end at the root.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "segments flow to the root along k chains",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[
        Parameter::count("chains", 4, "how many chains hang from the root"),
        Parameter::SEGMENT,
    ],
    cost: Cost { rounds: "≤ k n + p/k", bytes: "k m" },
    races: &["segment=32KiB"],
    ..Entry::new("chains", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::chains(b, call.root, arguments.number("chains"));
    tree.reduce(b, call, arguments.segment_bytes());
}
