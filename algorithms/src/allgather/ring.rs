//! Every block goes round the ring, one hop a round.

use super::board::Board;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "pass on the block that has just arrived",
    cost: Cost { rounds: "p-1", bytes: "m(p-1)" },
    ..Entry::new("ring", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    circle(b, call, (Line::in_order(b), b.rank()));
}

/// The ring in the order of a line, on which this rank has the given position.
pub(super) fn circle(b: &mut Builder, call: Call, (line, position): (Line, usize)) {
    let size = b.size();
    let behind = |distance: usize| line.member(position + size - distance);
    let neighbours = [behind(size - 1), behind(1)];
    Board::play(b, call, |b, board| {
        for hops in 1..size {
            board.round(b, [board.pass(neighbours, behind(hops - 1), behind(hops))]);
        }
    });
}
