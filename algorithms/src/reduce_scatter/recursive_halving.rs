//! Recursive halving with the farthest ranks first, so that every rank ends with its own block. A
//! larger radix makes it the k-nomial reduce-scatter.

use super::halving::Halving;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "keep one part in k of the vector, with the farthest ranks first",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log p", bytes: "m(p-1)" },
    races: &["", "radix=4"],
    ..Entry::new("recursive_halving", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let radix = arguments.radix();
    Halving::run(b, call, radix, |b, halving| {
        for power in powers(radix, b.size()).collect::<Vec<_>>().into_iter().rev() {
            b.within_digit(power, radix, |b| halving.narrow(b, power == 1));
        }
    });
}
