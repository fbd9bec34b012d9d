//! A pipeline from each end of the ranks to the root, which keeps rank order.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "segments flow towards the root from rank to rank",
    restrictions: Restrictions::order(Order::Ranks),
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n + p - 2", bytes: "m" },
    races: &["segment=8KiB", "segment=32KiB", "segment=128KiB"],
    ..Entry::new("chain", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::line(b, call.root);
    tree.reduce(b, call, arguments.segment_bytes());
}
