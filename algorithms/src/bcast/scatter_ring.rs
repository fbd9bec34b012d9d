//! A binomial scatter and a ring allgather.
//!
//! No rank is sent a block that passed through it in the scatter.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "scatter blocks down a binomial tree, then pass them round a ring",
    cost: Cost { rounds: "≤ lg p + p - 1", bytes: "2m(p-1)/p" },
    ..Entry::new("scatter_ring", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    b.rooted_at(call.root, |b| {
        let (blocks, size) = (Blocks::even(b, call.output), b.size());
        let subtree = |top| binomial_subtree(top, size);
        let tree = Tree::knomial(b, 0, 2);
        if let Some(parent) = tree.parent {
            b.recv(parent, blocks.range(subtree(b.rank())));
            b.wait();
        }
        for child in tree.children().rev() {
            b.send(child, blocks.range(subtree(child)));
            b.wait();
        }
        allgather::ring_of_missing(b, blocks, |rank, block| subtree(rank).contains(&block));
    });
}
