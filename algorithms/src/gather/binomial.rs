//! Blocks go up a binomial tree whose subtrees hold consecutive ranks, whatever the root.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "runs of blocks double on the way to the root",
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("binomial", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Fan::knomial(b, call.root, 2).gather(b, call);
}
