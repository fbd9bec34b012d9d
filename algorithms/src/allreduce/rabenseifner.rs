//! Recursive halving and then doubling.
//!
//! With a segment, each part of the result is sent back while it is still in the cache.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "reduce-scatter by halving, then allgather by doubling",
    restrictions: Restrictions::order(Order::Folded),
    parameters: &[Parameter::BLOCK_SEGMENT],
    cost: Cost { rounds: "2 n lg p", bytes: "2m(p-1)/p" },
    races: &["", "segment=32KiB", "segment=128KiB", "segment=512KiB"],
    ..Entry::new("rabenseifner", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let fold = Fold::new(b, 2, 0);
    b.for_block_segments(call, arguments.segment_bytes(), |b, call| {
        let so_far = fold.reduce(b, call.input, call.output);
        fold.within(b, |b| {
            let butterfly = Butterfly::new(b);
            butterfly.reduce_scatter(b, so_far, call.output);
            butterfly.allgather(b, call.output);
        });
        fold.unfold(b, call.output);
    });
}
