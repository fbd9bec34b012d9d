//! Recursive halving with neighbours first, which keeps rank order. A rank ends with the block whose
//! index is its own with the bits reversed, so a last exchange takes the blocks to their owners.

use super::halving::Halving;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "halve the vector with neighbours first, then swap the results",
    restrictions: Restrictions::order(Order::Folded),
    cost: Cost { rounds: "lg p + 1", bytes: "m p" },
    ..Entry::new("butterfly", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Halving::run(b, call, 2, |b, halving| {
        halving.neighbours_first(b, |group| group, |group| group)
    });
}
