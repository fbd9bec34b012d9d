//! Träff's doubly pipelined, dual-root allreduce, which keeps rank order.
//!
//! Each half of the ranks is a binary tree. The two roots exchange their sums, and finished
//! segments come down an edge while later ones go up it.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "pipeline up and down two binary trees whose roots exchange",
    restrictions: Restrictions::order(Order::Ranks),
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "≤ 3(n + lg p - 1)", bytes: "3m" },
    races: &["segment=32KiB"],
    ..Entry::new("dual_root", build)
};

enum Stage {
    Up,
    Across,
    Down,
}

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    if b.size() == 1 {
        return b.copy(call.input, call.output);
    }
    let (low, high) = (0..b.size() / 2, b.size() / 2..b.size());
    let (own, other) = if low.contains(&b.rank()) { (low, high) } else { (high, low) };
    let shape = |b: &Builder| Tree::in_order_binary(b, b.size() / 2);
    let tree = Tree::among(b, own.len(), b.rank() - own.start, |index| own.start + index, shape);
    let other_root = other.start + other.len() / 2;

    let is_root = tree.parent.is_none();
    let stages = [Some(Stage::Up), is_root.then_some(Stage::Across), Some(Stage::Down)];
    b.pipeline(b.segments(call.input, arguments.segment_bytes()), &stages, |b, stage, segment| {
        let call = segment.of_call(call);
        let sum = if tree.is_leaf() { call.input } else { call.output };
        match stage {
            Stage::Up => tree.reduce(b, Call { output: sum, ..call }, 0),
            Stage::Across => b.exchange_reduce(other_root, sum, sum, call.output),
            Stage::Down => tree.bcast(b, call.output, 0, Delivery::Separate),
        }
    });
}
