//! The ring: the least data, and only between neighbours.
//!
//! With a segment, each part of the result is sent on while it is still in the cache.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "reduce-scatter round a ring, then allgather round it",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::BLOCK_SEGMENT],
    cost: Cost { rounds: "2n(p-1)", bytes: "2m(p-1)/p" },
    races: &["", "segment=32KiB", "segment=128KiB"],
    ..Entry::new("ring", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    b.for_block_segments(call, arguments.segment_bytes(), |b, call| {
        let blocks = Blocks::even(b, call.output);
        reduce_scatter::ring(b, blocks.of(call.input), blocks, blocks.get(b.rank()));
        allgather::ring(b, blocks);
    });
}
