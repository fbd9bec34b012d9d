//! A binomial scatter and a recursive-doubling allgather.
//!
//! Ranks beyond a power of two get the whole vector from a neighbour at the end.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "scatter by halving, then allgather by doubling",
    cost: Cost { rounds: "2 lg p", bytes: "2m(p-1)/p" },
    ..Entry::new("scatter_doubling", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    b.rooted_at(call.root, |b| {
        let fold = Fold::new(b, 2, 0);
        fold.within(b, |b| {
            let butterfly = Butterfly::new(b);
            butterfly.scatter(b, call.output);
            butterfly.allgather_scattered(b, call.output);
        });
        fold.unfold(b, call.output);
    });
}
