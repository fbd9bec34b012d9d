//! The neighbour exchange of Chen et al. (2005). With an odd number of ranks, one folds in.

use super::board::Board;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "swap two blocks with the left and the right neighbour in turn",
    cost: Cost { rounds: "p/2", bytes: "m(p-1)" },
    ..Entry::new("neighbor_exchange", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Board::play_among(b, call, b.size() / 2 * 2, |b, board| {
        let (me, size) = (b.rank(), b.size());
        if size > 1 {
            board.round(b, [board.trade(me ^ 1, me, me ^ 1, 1)]);
        }
        let pair = me & !1;
        let mut latest = pair;
        for round in 1..size / 2 {
            let reach = round.next_multiple_of(2);
            let (peer, next) = match (me + round) % 2 {
                0 => (b.after(1), pair + reach),
                _ => (b.before(1), pair + size - reach),
            };
            board.round(b, [board.trade(peer, latest, next, 2)]);
            latest = next;
        }
    });
}
