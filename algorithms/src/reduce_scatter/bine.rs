//! The Bine butterfly: recursive halving with Swing's partners, who are 1, -1, 3, -5, ... away.
//! Every message is one piece of the vector, at the price of a last exchange of the results.

use super::halving::Halving;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "halve the vector with the ranks 1, -1, 3, -5, ... away",
    restrictions: Restrictions::order(Order::Shuffled),
    cost: Cost { rounds: "lg p + 1", bytes: "m p" },
    ..Entry::new("bine", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Halving::run(b, call, 2, |b, halving| {
        let cube = SwingCube { size: b.size() };
        halving.neighbours_first(b, |group| cube.corner(group), |corner| cube.member(corner));
    });
}
