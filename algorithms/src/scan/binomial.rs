//! The scan of Brent and Kung: totals go up a binomial tree and prefixes come down it. It takes twice
//! the rounds of doubling, but all ranks together do only about two reductions each.

use super::sweeps::Sweeps;
use crate::prelude::*;

pub(super) const fn entry<const INCLUSIVE: bool>() -> Entry {
    Entry {
        idea: "totals up a binomial tree, prefixes down it",
        restrictions: Restrictions::order(Order::Ranks),
        parameters: &[Parameter::SEGMENT],
        cost: Cost { rounds: "≤ 2n lg p", bytes: "m lg p" },
        extra_vectors: |ranks, _, _| powers(2, ranks).count(),
        races: &["", "segment=64KiB"],
        ..Entry::new("binomial", build::<INCLUSIVE>)
    }
}

fn build<const INCLUSIVE: bool>(b: &mut Builder, call: Call, arguments: &Arguments) {
    let sweeps = Sweeps::binomial(b);
    b.for_segments(b.segments(call.input, arguments.segment_bytes()), 0, |b, segment| {
        sweeps.run(b, segment.of_call(call), INCLUSIVE, |_, _| None);
    });
}
