//! The radix-k exchange: ranks that differ in one digit swap all that they hold.
//!
//! The last digit takes as many values as fit, so few ranks have to fold in.

use super::board::Board;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "groups of k swap all blocks held",
    parameters: &[Parameter::radix(4)],
    cost: Cost { rounds: "log p", bytes: "m(p-1)" },
    races: &["", "radix=8"],
    ..Entry::new("recursive_multiplying", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    exchange(b, call, arguments.radix());
}

pub(super) fn exchange(b: &mut Builder, call: Call, radix: usize) {
    let top = radix.pow(b.size().ilog(radix));
    Board::play_among(b, call, b.size() / top * top, |b, board| {
        for held in powers(radix, b.size()) {
            let (me, width) = (b.rank(), b.size().min(held * radix));
            let peers =
                (held..width).step_by(held).map(|step| me - me % width + (me + step) % width);
            board.round(
                b,
                peers.map(|peer| board.trade(peer, me - me % held, peer - peer % held, held)),
            );
        }
    });
}
