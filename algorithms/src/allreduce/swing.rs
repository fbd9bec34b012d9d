//! Swing, in its form for short vectors.
//!
//! Partners alternate between ahead and behind, which keeps them closer on a torus than recursive
//! doubling does. Ranks bracket the operands differently.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "exchange and reduce with the ranks 1, -1, 3, -5, ... away",
    restrictions: Restrictions::order(Order::Private),
    cost: Cost { rounds: "lg p", bytes: "m lg p" },
    races: &[],
    ..Entry::new("swing", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    exchange_all(b, call, 2, |b, power, so_far, sum| {
        b.exchange_reduce(partner(b, power), so_far, so_far, sum);
    });
}

/// The partner in the round in which recursive doubling's is `power` away.
pub(super) fn partner(b: &Builder, power: usize) -> usize {
    // The partial sums of 1 - 2 + 4 - ... alternate in sign.
    let distance = (2 * power + 1) / 3;
    let ahead = (power.ilog2() as usize + b.rank()).is_multiple_of(2);
    if ahead { b.after(distance) } else { b.before(distance) }
}
