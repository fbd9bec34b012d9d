//! Rabenseifner's algorithm with any radix: fewer rounds, of `k - 1` messages each.
//!
//! It keeps rank order but not the canonical bracketing, which `rabenseifner` can promise.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "reduce-scatter by cutting in k, then allgather by joining k",
    restrictions: Restrictions::order(Order::Ranks),
    parameters: &[Parameter::radix(4)],
    cost: Cost { rounds: "2 log p", bytes: "2m(p-1)/p" },
    races: &["", "radix=3", "radix=8"],
    ..Entry::new("radix_rabenseifner", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let fold = Fold::new(b, arguments.radix(), 0);
    let so_far = fold.reduce(b, call.input, call.output);
    fold.within(b, |b| finish(b, so_far, call.output, arguments.radix(), 1));
    fold.unfold(b, call.output);
}

/// The allreduce among the members that agree in all the digits worth less than `power`.
fn finish(b: &mut Builder, so_far: Span, result: Span, radix: usize, power: usize) {
    if power == b.size() {
        return b.copy(so_far, result);
    }
    let [operands, parts] = [so_far, result].map(|whole| Blocks::among(b, whole, radix));
    let digit = b.rank() / power % radix;
    let own = parts.get(digit);
    b.within_digit(power, radix, |b| {
        b.others().for_each(|peer| b.send(peer, operands.get(peer)));
        b.reusing_scratch(|b| combine(b, operands.get(digit), own));
    });
    finish(b, own, own, radix, power * radix);
    b.within_digit(power, radix, |b| {
        b.others().for_each(|peer| b.send(peer, own));
        b.others().for_each(|peer| b.recv(peer, parts.get(peer)));
        b.wait();
    });
}
