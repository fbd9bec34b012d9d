//! The Bine tree: a binomial tree whose edges are about a third shorter
//! round the ring. Ranks beyond a power of two are served by a neighbour.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "a binomial tree over ranks written in base -2",
    cost: Cost { rounds: "lg p", bytes: "m lg p" },
    ..Entry::new("bine", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let fold = Fold::new(b, 2, call.root);
    fold.within(b, |b| Tree::bine(b, fold.root()).bcast(b, call.output, 0, Delivery::Separate));
    fold.unfold(b, call.output);
}
