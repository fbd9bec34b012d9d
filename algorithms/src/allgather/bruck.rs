//! The concatenation of Bruck et al. (1997), for any radix and number of ranks.
//!
//! Blocks go straight to their places, so there is no rotation at the end; only a message that
//! wraps round the end of the buffer is packed.

use super::board::{Board, Swap};
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "each round multiplies the run of blocks held by k",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log p", bytes: "m(p-1)" },
    races: &["", "radix=3", "radix=4", "radix=8"],
    ..Entry::new("bruck", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let radix = arguments.radix();
    Board::play(b, call, |b, board| {
        for held in powers(radix, b.size()) {
            let swaps = (held..b.size()).step_by(held).take(radix - 1).map(|distance| {
                let (from, count) = (b.after(distance), held.min(b.size() - distance));
                let (give, take) = (board.run(b.rank(), count), board.run(from, count));
                Swap { to: b.before(distance), give, from, take }
            });
            let swaps: Vec<_> = swaps.collect();
            board.round(b, swaps);
        }
    });
}
