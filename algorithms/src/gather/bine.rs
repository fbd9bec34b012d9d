//! Blocks go up the Bine tree of De Sensi et al. (2025), cut to any number of ranks.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "a binomial tree whose edges are two thirds as long",
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("bine", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Fan::bine(b, call.root).gather(b, call);
}
