//! Träff's allgather on a circulant graph, whose skips halve the number of ranks, rounding up.
//!
//! A run that wraps round the end of the buffer goes as two messages, so nothing is packed.

use super::board::{Board, Swap};
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "doubling for any number of ranks, with no copies",
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("circulant", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Board::play(b, call, |b, board| {
        for pair in skips(b.size()).windows(2) {
            let (to, from, count) = (b.before(pair[0]), b.after(pair[0]), pair[1] - pair[0]);
            let halves = |first: usize| {
                let unwrapped = count.min(b.size() - first);
                [board.run(first, unwrapped), board.run(0, count - unwrapped)]
            };
            let both = halves(b.rank()).into_iter().zip(halves(from));
            board.round(b, both.map(|(give, take)| Swap { to, give, from, take }));
        }
    });
}
