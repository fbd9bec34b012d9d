//! Träff's reduce-scatter: each round hands on the farther half of the blocks that are left. Any
//! number of ranks takes the fewest rounds and the fewest bytes, with no folding.
//!
//! The first round leaves its sums rotated, this rank's block first, so later messages are whole.

use std::ops::Range;

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "hand on the farther half of the blocks, for any number of ranks",
    restrictions: Restrictions::order(Order::Shuffled),
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("circulant", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let (me, size, input) = (b.rank(), b.size(), Blocks::of_input(b, call));
    if size <= 2 {
        return reduce_scatter::pairwise(b, input, call.output);
    }
    let skips = skips(size);
    let (kept, given) = (size.div_ceil(2), size / 2);
    let bytes_of = |b: &Builder, count| -> usize {
        input.wrapped(b, me, count).iter().map(|part| part.bytes).sum()
    };
    let work = b.scratch(bytes_of(b, kept));
    let sums = |b: &Builder, range: Range<usize>| {
        let start = bytes_of(b, range.start);
        work.part(start, bytes_of(b, range.end) - start)
    };

    for part in input.wrapped(b, b.after(kept), given) {
        b.send(b.after(kept), part);
    }
    let operands = input.wrapped(b, me, given);
    for (operand, sum) in
        operands.into_iter().zip(work.split(operands.iter().map(|part| part.bytes)))
    {
        b.recv_reduce(b.before(kept), operand, sum);
    }
    if given < kept {
        b.copy(input.get(b.after(given)), sums(b, given..kept));
    }
    b.wait();

    for pair in skips[..skips.len() - 1].windows(2).rev() {
        let (skip, own) = (pair[0], sums(b, 0..pair[1] - pair[0]));
        b.send(b.after(skip), sums(b, skip..pair[1]));
        b.recv_reduce(b.before(skip), own, if skip == 1 { call.output } else { own });
        b.wait();
    }
}
