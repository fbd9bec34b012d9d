//! The Bine butterfly, which is Swing in its form for long vectors.
//!
//! It is halving and doubling with Swing's partners. The digits of a rank in base -2 say which
//! halves it keeps, so that partners hold the same range and every message is contiguous.

use super::swing::partner;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "halve and then double with the ranks 1, -1, 3, -5, ... away",
    restrictions: Restrictions::order(Order::Shuffled),
    cost: Cost { rounds: "2 lg p", bytes: "2m(p-1)/p" },
    ..Entry::new("bine", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let fold = Fold::new(b, 2, 0);
    let so_far = fold.reduce(b, call.input, call.output);
    fold.within(b, |b| finish(b, so_far, call.output, 1));
    fold.unfold(b, call.output);
}

/// The rounds from that of `power` inwards, and back out.
fn finish(b: &mut Builder, so_far: Span, result: Span, power: usize) {
    if power == b.size() {
        return b.copy(so_far, result);
    }
    let [operands, halves] = [so_far, result].map(|whole| Blocks::among(b, whole, 2));
    let corner = SwingCube { size: b.size() }.corner(b.rank());
    let (peer, keep) = (partner(b, power), usize::from(corner & power != 0));
    let own = halves.get(keep);
    b.exchange_reduce(peer, operands.get(1 - keep), operands.get(keep), own);
    finish(b, own, own, 2 * power);
    b.send(peer, own);
    b.recv(peer, halves.get(1 - keep));
    b.wait();
}
