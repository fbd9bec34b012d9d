//! Parallel aggregated trees (Jeaugey, 2025): Sparbit until messages hold k blocks, and from there
//! k subtrees in lockstep, one edge a round. Scratch stays within 2k blocks.

use super::board::Board;
use super::sparbit::{descend, hop};
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "binomial trees with at most k blocks in a message",
    parameters: &[Parameter::count(
        "blocks",
        4,
        "the most blocks in a message, rounded down to a power of two",
    )],
    cost: Cost { rounds: "lg k + p/k - 1", bytes: "m(p-1)" },
    races: &["", "blocks=16"],
    ..Entry::new("pat", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let subtrees = 1 << arguments.number("blocks").ilog2();
    let period = (b.size().next_power_of_two() / subtrees).max(1);
    Board::play(b, call, |b, board| {
        descend(b, board, period);
        walk(b, board, period, 0, period);
    });
}

/// Goes through the subtree of `width` ranks at `offset`, depth first and far edge first.
fn walk(b: &mut Builder, board: &Board, period: usize, offset: usize, width: usize) {
    if width > 1 {
        let half = width / 2;
        hop(b, board, period, offset, half);
        walk(b, board, period, offset + half, half);
        walk(b, board, period, offset, half);
    }
}
