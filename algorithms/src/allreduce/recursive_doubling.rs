//! Recursive doubling: the fewest rounds, with the whole vector in each.
//!
//! Ranks beyond a power of two hand their vectors to a neighbour first, and get the result last.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "exchange and reduce with the ranks 1, 2, 4, ... away",
    restrictions: Restrictions::order(Order::Folded),
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n lg p", bytes: "m lg p" },
    races: &["", "segment=32KiB"],
    ..Entry::new("recursive_doubling", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    b.for_segments(b.segments(call.input, arguments.segment_bytes()), 0, |b, segment| {
        exchange_all(b, segment.of_call(call), 2, |b, distance, so_far, sum| {
            b.exchange_reduce(b.rank() ^ distance, so_far, so_far, sum);
        });
    });
}
