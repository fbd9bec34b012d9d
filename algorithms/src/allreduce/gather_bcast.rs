//! A binomial gather of the whole vectors, so that only rank 0 does arithmetic, and a binomial
//! bcast of its result.

use super::allgather_reduce::reduce_all;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "gather the vectors up a binomial tree, reduce at its root, broadcast",
    cost: Cost { rounds: "≤ 2 lg p + 1", bytes: "m(p-1)" },
    extra_vectors: |ranks, _, _| ranks,
    short_only: true,
    ..Entry::new("gather_bcast", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let (me, size) = (b.rank(), b.size());
    let subtree_size = |top| binomial_subtree(top, size).len();
    let tree = Tree::knomial(b, 0, 2);
    let room = b.scratch(subtree_size(me) * call.input.bytes);
    let vectors = Blocks::among(b, room, subtree_size(me));
    b.copy(call.input, vectors.get(0));
    for child in tree.children() {
        b.recv(child, vectors.range(child - me..child - me + subtree_size(child)));
    }
    b.wait();
    match tree.parent {
        Some(parent) => b.send(parent, room),
        None => reduce_all(b, vectors, call.output),
    }
    tree.bcast(b, call.output, 0, Delivery::Separate);
}
