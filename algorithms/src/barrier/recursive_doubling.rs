//! Recursive doubling, or k-exchange with a larger radix.
//!
//! Ranks beyond a power of the radix report to a neighbour first, and hear from it last.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "exchange signals among the ranks that differ in one digit",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log p", bytes: "0" },
    races: &["", "radix=4"],
    ..Entry::new("recursive_doubling", build)
};

fn build(b: &mut Builder, _: Call, arguments: &Arguments) {
    let radix = arguments.radix();
    let fold = Fold::new(b, radix, 0);
    fold.star().arrive(b);
    fold.within(b, |b| {
        for power in powers(radix, b.size()) {
            b.within_digit(power, radix, |b| {
                b.others().for_each(|peer| b.notify([peer]));
                b.expect(b.others());
                b.wait();
            });
        }
    });
    fold.star().release(b, Delivery::Separate);
}
