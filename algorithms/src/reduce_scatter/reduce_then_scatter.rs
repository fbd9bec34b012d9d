//! A reduce to rank 0, and a scatter down a binomial tree.
//!
//! It keeps whatever order the reduce keeps, so by default it serves every call.

use super::vector::deliver;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "reduce to one rank, then scatter",
    parameters: &[Parameter::network(Collective::Reduce, "binomial").called("reduce", "the way up")],
    cost: Cost { rounds: "2 lg p", bytes: "m p lg p" },
    races: &["", "reduce=knomial"],
    ..Entry::new("reduce_then_scatter", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (me, size) = (b.rank(), b.size());
    if size == 1 {
        return b.copy(call.input, call.output);
    }
    let tree = Tree::knomial(b, 0, 2);
    let work = if tree.is_leaf() { Span::EMPTY } else { b.scratch(call.input.bytes) };
    b.reusing_scratch(|b| arguments.algorithm("reduce").run(b, Call::new(call.input, work, 0)));

    let sums = Blocks::of_input(b, call).of(work);
    let subtree = |top| sums.range(binomial_subtree(top, size));
    if let Some(parent) = tree.parent {
        b.recv(parent, if tree.is_leaf() { call.output } else { subtree(me) });
        b.wait();
    }
    if !tree.is_leaf() {
        tree.children().rev().for_each(|child| b.send(child, subtree(child)));
        deliver(b, sums.get(me), call.output);
    }
}
