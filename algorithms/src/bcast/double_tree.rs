//! Two binary trees that each carry half the vector.
//!
//! A rank forwards in one tree at most, so it sends no more than it receives.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "pipeline each half down its own binary tree",
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "ceil(n/2) - 1 + lg p", bytes: "m" },
    races: &["segment=32KiB"],
    ..Entry::new("double_tree", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let halves = Blocks::among(b, call.output, 2);
    b.parallel(2, |b, half| {
        let tree = Tree::twin(b, call.root, half == 1);
        tree.bcast(b, halves.get(half), arguments.segment_bytes(), Delivery::Separate);
    });
}
