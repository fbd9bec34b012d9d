//! Two binary trees that each reduce half the vector and broadcast it back.
//! Segments come down while later ones still go up.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "pipeline each half up and down its own binary tree",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "≤ 2n + 3 lg p", bytes: "2m" },
    races: &["segment=32KiB"],
    ..Entry::new("double_tree", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let halves = Blocks::among(b, call.output, 2);
    b.parallel(2, |b, half| {
        let call = Call::new(halves.of(call.input).get(half), halves.get(half), 0);
        let tree = Tree::twin(b, 0, half == 1);
        let up = |b: &mut Builder, call: Call| tree.reduce(b, call, 0);
        tree.allreduce(b, call, arguments.segment_bytes(), up, Delivery::Separate);
    });
}
