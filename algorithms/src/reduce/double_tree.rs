//! Two binary trees that each reduce half the vector.
//!
//! A rank has children in one tree at most, so the arithmetic is spread evenly.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "pipeline each half up its own binary tree",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "≤ n + 2 lg p", bytes: "m" },
    races: &["segment=32KiB"],
    ..Entry::new("double_tree", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let halves = Blocks::among(b, call.input, 2);
    b.parallel(2, |b, half| {
        let call = Call::new(halves.get(half), halves.of(call.output).get(half), call.root);
        Tree::twin(b, call.root, half == 1).reduce(b, call, arguments.segment_bytes());
    });
}
