//! The Bine butterfly of De Sensi et al. (2025), nearest partners first.
//!
//! A rank's run of blocks grows to the right and to the left in turn, so its partners are 1, 1, 3,
//! 5, 11, ... ranks away. With an odd number of ranks, one folds in.

use super::board::Board;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "doubling with partners two thirds as far away",
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("bine", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Board::play_among(b, call, b.size() / 2 * 2, |b, board| {
        let size = b.size();
        let (mut left, mut right) = (0, 0);
        for (round, held) in powers(2, size).enumerate() {
            let count = held.min(size - held);
            let swap = if (b.rank() + round).is_multiple_of(2) {
                let (peer, edge) = (b.after(2 * right + 1), b.after(right + 1));
                right += count;
                board.trade(peer, edge + size - count, edge, count)
            } else {
                let (peer, edge) = (b.before(2 * left + 1), b.before(left));
                left += count;
                board.trade(peer, edge, edge + size - count, count)
            };
            board.round(b, [swap]);
        }
    });
}
