//! Recursive multiplying: recursive doubling with any radix.
//!
//! All `k` ranks of an exchange reduce in the same order, so they get the same bits.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "exchange and reduce among the k ranks that differ in one digit",
    restrictions: Restrictions::order(Order::Ranks),
    parameters: &[Parameter::radix(4)],
    cost: Cost { rounds: "log p", bytes: "m(k-1) log p" },
    extra_vectors: |ranks, _, arguments| arguments.radix().min(ranks) - 1,
    races: &["", "radix=2", "radix=3", "radix=8"],
    short_only: true,
    ..Entry::new("recursive_multiplying", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let radix = arguments.radix();
    exchange_all(b, call, radix, |b, power, so_far, sum| {
        b.within_digit(power, radix, |b| {
            b.others().for_each(|peer| b.send(peer, so_far));
            b.reusing_scratch(|b| combine(b, so_far, sum));
        });
    });
}
