//! Rank 0 reduces every vector itself and sends each rank the result.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "one rank reduces everything and tells the others",
    restrictions: Restrictions::order(Order::Ranks),
    cost: Cost { rounds: "p", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let star = Tree::star(b, 0);
    star.reduce(b, call, 0);
    star.bcast(b, call.output, 0, Delivery::Separate);
}
