//! Blocks go down a binomial tree whose subtrees hold consecutive ranks, whatever the root.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "runs of blocks halve on the way from the root",
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("binomial", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Fan::knomial(b, call.root, 2).scatter(b, call);
}
