//! Recursive doubling of the whole vector, except in the last round, where each partner needs only
//! its own block. It keeps rank order with no extra round and no packing, which suits short vectors.

use super::halving::Halving;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "exchange and reduce whole vectors, and one block at the end",
    restrictions: Restrictions::order(Order::Folded),
    cost: Cost { rounds: "lg p", bytes: "m p (lg p - 1) + m" },
    short_only: true,
    ..Entry::new("recursive_doubling", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Halving::run(b, call, 2, |b, halving| {
        let (me, half) = (b.rank(), b.size() / 2);
        let spares: Vec<Span> =
            powers(2, half).take(2).map(|_| b.scratch(call.input.bytes)).collect();
        for (width, &sum) in powers(2, half).zip(spares.iter().cycle()) {
            b.exchange_reduce(me ^ width, halving.so_far, halving.so_far, sum);
            halving.hold(sum);
        }
        if half > 0 {
            let [give, keep] = [me ^ half, me].map(|group| halving.part(group..group + 1));
            halving.swap(b, me ^ half, give, keep, true);
        }
    });
}
