//! Pairwise exchange: the ranks play a round-robin tournament, and opponents swap blocks.
//!
//! A block leaves in the round in which its place is filled, so in place one spare block will do.

use super::buffers::{blocks, swap};
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "swap blocks with one rank after another",
    cost: Cost { rounds: "p-1", bytes: "m(p-1)" },
    ..Entry::new("pairwise", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    swap_in_turn(b, blocks(b, call), opponents(b.rank(), b.size()));
}

/// Swaps blocks with one of `peers` after another, and copies this rank's own beside the first.
pub(super) fn swap_in_turn(
    b: &mut Builder,
    [input, output]: [Blocks; 2],
    peers: impl Iterator<Item = usize>,
) {
    let mut own = Some(b.rank());
    for peer in peers {
        b.reusing_scratch(|b| {
            swap(b, peer, [input, output]);
            own.take().into_iter().for_each(|me| b.copy(input.get(me), output.get(me)));
        });
    }
    own.into_iter().for_each(|me| b.copy(input.get(me), output.get(me)));
}

/// The opponents of one of `count` players, round by round. Among an odd number, those meet whose
/// sum is the round's number, which leaves one out; a last, even player takes that one on.
pub(super) fn opponents(player: usize, count: usize) -> impl Iterator<Item = usize> {
    let odd = (count - 1) | 1;
    let opponent = move |round: usize| match (round + odd - player) % odd {
        _ if player == odd => round * odd.div_ceil(2) % odd,
        other if other == player => odd,
        other => other,
    };
    (0..odd).map(opponent).filter(move |&other| other < count)
}
