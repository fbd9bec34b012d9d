//! The Bine tree, from the leaves up, after folding to a power of two.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "combine along a binomial tree over ranks written in base -2",
    restrictions: Restrictions::order(Order::Shuffled),
    cost: Cost { rounds: "lg p", bytes: "m lg p" },
    ..Entry::new("bine", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let fold = Fold::new(b, 2, call.root);
    let work = if fold.absorbs() { call.workspace(b) } else { call.output };
    let so_far = fold.reduce(b, call.input, work);
    let rest = Call::new(so_far, work, fold.root());
    fold.within(b, |b| Tree::bine(b, rest.root).reduce(b, rest, 0));
}
