//! A ring reduce-scatter, after which every rank sends its block to the root.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "reduce-scatter round a ring, then gather",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::BLOCK_SEGMENT],
    cost: Cost { rounds: "n p", bytes: "2m(p-1)/p" },
    races: &["", "segment=32KiB"],
    ..Entry::new("ring", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    b.for_block_segments(call, arguments.segment_bytes(), |b, call| {
        let input = Blocks::even(b, call.input);
        let work = input.of(call.workspace(b));
        let own = work.get(b.rank());
        reduce_scatter::ring(b, input, work, own);
        allgather::at_root(b, call.root, own, work);
    });
}
