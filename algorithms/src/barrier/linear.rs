//! Rank 0 counts the others in and lets them out.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "all report to one rank, which releases them",
    cost: Cost { rounds: "2", bytes: "0" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, _: Call, _: &Arguments) {
    let star = Tree::star(b, 0);
    star.arrive(b);
    star.release(b, Delivery::Separate);
}
