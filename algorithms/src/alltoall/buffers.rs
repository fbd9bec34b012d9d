//! The blocks of an alltoall, even or not.

use crate::prelude::*;

/// The blocks that this rank sends, and the places of those that it receives.
pub(super) fn blocks<'a>(b: &Builder, call: Call<'a>) -> [Blocks<'a>; 2] {
    [Blocks::of_input(b, call), Blocks::of_output(b, call)]
}

/// Where `block` can be sent from while its `place` is filled: if they are the same, a copy.
pub(super) fn set_aside(b: &mut Builder, block: Span, place: Span) -> Span {
    let outgoing = if block.meets(place) { b.scratch(block.bytes) } else { block };
    b.copy(block, outgoing);
    outgoing
}

/// Starts to swap blocks with `peer`.
pub(super) fn swap(b: &mut Builder, peer: usize, [input, output]: [Blocks; 2]) {
    let outgoing = set_aside(b, input.get(peer), output.get(peer));
    b.send(peer, outgoing);
    b.recv(peer, output.get(peer));
}
