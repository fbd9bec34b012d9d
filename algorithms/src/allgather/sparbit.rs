//! Sparbit (Loch and Koslovski, 2021): a binomial tree for each block, farthest hop first, so that
//! the largest messages go to the nearest rank. A round's blocks are packed into one message.

use super::board::{Board, Swap};
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "distances halve while the data doubles",
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("sparbit", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Board::play(b, call, |b, board| descend(b, board, 1));
}

/// The rounds down to the distance `nearest`, a power of two.
pub(super) fn descend(b: &mut Builder, board: &Board, nearest: usize) {
    let mut distance = b.size().next_power_of_two() / 2;
    while distance >= nearest {
        hop(b, board, 2 * distance, 0, distance);
        distance /= 2;
    }
}

/// Moves by `distance` the blocks that have come `offset` past a multiple of `period`, except for
/// those that would come full circle.
pub(super) fn hop(b: &mut Builder, board: &Board, period: usize, offset: usize, distance: usize) {
    let count = b.size().saturating_sub(offset + distance).div_ceil(period);
    if count > 0 {
        let farthest = offset + (count - 1) * period;
        let [give, take] = [farthest, farthest + distance]
            .map(|behind| board.spaced(b.before(behind), count, period));
        board.round(b, [Swap { to: b.after(distance), give, from: b.before(distance), take }]);
    }
}
