//! A sliced reduction in shared memory: every rank reduces one slice of all the vectors.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "each rank reduces one slice and hands it to the root",
    restrictions: Restrictions::order(Order::Shuffled).on_one_node(),
    parameters: &[Parameter::BLOCK_SEGMENT],
    cost: Cost { rounds: "n p", bytes: "2m(p-1)/p" },
    races: &["", "segment=32KiB", "segment=128KiB"],
    ..Entry::new("shared_sliced", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    b.for_block_segments(call, arguments.segment_bytes(), |b, call| {
        let input = Blocks::even(b, call.input);
        let own = input.workspace(b, call.output, b.rank());
        reduce_scatter::pairwise(b, input, own);
        allgather::at_root(b, call.root, own, input.of(call.output));
    });
}
