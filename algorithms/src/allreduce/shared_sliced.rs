//! A sliced reduction in shared memory: every rank reduces one slice of all the vectors, and
//! writes the result once for all to read.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "each rank reduces one slice and multicasts it",
    restrictions: Restrictions::order(Order::Shuffled).on_one_node(),
    parameters: &[Parameter::BLOCK_SEGMENT],
    cost: Cost { rounds: "n p", bytes: "2m(p-1)/p" },
    races: &["", "segment=32KiB", "segment=128KiB"],
    ..Entry::new("shared_sliced", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    b.for_block_segments(call, arguments.segment_bytes(), |b, call| {
        let slices = Blocks::even(b, call.output);
        reduce_scatter::pairwise(b, slices.of(call.input), slices.get(b.rank()));
        allgather::multicast(b, slices, None);
    });
}
