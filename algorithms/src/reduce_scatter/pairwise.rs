//! Every block goes straight to its owner, one in each round, and is reduced as it arrives.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "send a block to one rank after another",
    restrictions: Restrictions::order(Order::Shuffled),
    cost: Cost { rounds: "p-1", bytes: "m(p-1)" },
    ..Entry::new("pairwise", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    reduce_scatter::pairwise(b, Blocks::of_input(b, call), call.output);
}
