//! The buffers of a reduce-scatter. In place, the result replaces the start of the vector.

use crate::Block;
use crate::prelude::*;

/// Room for partial results of the whole vector: in place, the vector itself.
pub(super) fn workspace(b: &mut Builder, call: Call) -> Span {
    if call.input.meets(call.output) { call.input } else { b.scratch(call.input.bytes) }
}

/// Ends the round, and moves `result` to `output`, which it may overlap.
pub(super) fn deliver(b: &mut Builder, mut result: Span, output: Span) {
    b.wait();
    if result != output && result.meets(output) {
        let spare = b.scratch(result.bytes);
        b.copy(std::mem::replace(&mut result, spare), spare);
    }
    b.copy(result, output);
}

/// Where this rank's block can be reduced while the others are still being read.
pub(super) fn result_place(b: &Builder, call: Call) -> Span {
    let in_place = call.input.meets(call.output);
    if in_place { Blocks::of_input(b, call).get(b.rank()) } else { call.output }
}

/// Like [`combine`] for an `own` that is not in flight, which two members can reduce in place.
pub(super) fn reduce_from_others(b: &mut Builder, own: Span, into: Span) {
    if b.size() == 2 {
        b.recv_reduce(b.after(1), own, into);
        b.wait();
    } else {
        combine(b, own, into);
    }
}

/// Blocks of the given lengths, with no gaps.
pub(super) fn back_to_back(lengths: impl Iterator<Item = usize>) -> Vec<Block> {
    let place = |end: &mut usize, bytes| {
        *end += bytes;
        Some(Block { offset: *end - bytes, bytes })
    };
    lengths.scan(0, place).collect()
}
