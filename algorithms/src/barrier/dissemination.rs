//! Dissemination, with any radix.
//!
//! After round `i` a rank has heard, at first or second hand, from the `k^i` ranks up to itself.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "signal the ranks 1, k, k², ... ahead and their multiples",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log p", bytes: "0" },
    races: &["", "radix=4", "radix=8"],
    ..Entry::new("dissemination", build)
};

fn build(b: &mut Builder, _: Call, arguments: &Arguments) {
    let radix = arguments.radix();
    for reach in powers(radix, b.size()) {
        for distance in (reach..b.size().min(reach * radix)).step_by(reach) {
            b.notify([b.after(distance)]);
            b.expect([b.before(distance)]);
        }
        b.wait();
    }
}
