//! Arrival up a k-nomial tree and release down it; with radix 2, a tournament.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "gather up a tree and release down it",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "2 log p", bytes: "0" },
    races: &["", "radix=4"],
    ..Entry::new("knomial", build)
};

fn build(b: &mut Builder, _: Call, arguments: &Arguments) {
    let tree = Tree::knomial(b, 0, arguments.radix());
    tree.arrive(b);
    tree.release(b, Delivery::Separate);
}
