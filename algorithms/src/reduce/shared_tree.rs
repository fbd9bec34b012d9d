//! Fan-in in shared memory: a parent takes a batch of children in whatever order they are ready,
//! and then reduces them in rank order.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "k-1 ranks write at once, and their parent reduces",
    restrictions: Restrictions::order(Order::Ranks).on_one_node(),
    parameters: &[Parameter::radix(4), Parameter::SEGMENT],
    cost: Cost { rounds: "n log p", bytes: "m(k-1) log p" },
    extra_vectors: |ranks, _, arguments| arguments.radix().min(ranks) - 1,
    races: &["", "radix=16"],
    short_only: true,
    ..Entry::new("shared_tree", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::knomial(b, call.root, arguments.radix());
    let segments = b.segments(call.input, arguments.segment_bytes());
    b.for_segments(segments, 0, |b, segment| tree.fan_in(b, segment.of_call(call)));
}
