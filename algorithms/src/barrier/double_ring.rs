//! A token goes round the ring twice: once to find everybody there, once to tell them.
//!
//! The second lap stops short of the last rank, which knows from the first.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "pass a token round the ring twice",
    cost: Cost { rounds: "2(p-1)", bytes: "0" },
    races: &[],
    ..Entry::new("double_ring", build)
};

fn build(b: &mut Builder, _: Call, _: &Arguments) {
    let chain = Tree::chains(b, 0, 1);
    chain.release(b, Delivery::Separate);
    let last = b.size() - 1;
    Tree::chains(b, last, 1).release(b, Delivery::Separate);
}
