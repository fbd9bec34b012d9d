//! A pipeline up the binary search tree of the ranks, which keeps rank order.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "segments flow up a binary tree that is in rank order",
    restrictions: Restrictions::order(Order::Ranks),
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "≤ 2(n - 1 + lg p)", bytes: "2m" },
    races: &["segment=32KiB"],
    ..Entry::new("in_order_binary", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::in_order_binary(b, call.root);
    tree.reduce(b, call, arguments.segment_bytes());
}
