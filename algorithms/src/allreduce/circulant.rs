//! Träff's halving and doubling on a circulant graph, which needs no folding: for any
//! number of ranks it moves the least data in a logarithmic number of rounds.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "reduce-scatter and allgather over skips that halve",
    restrictions: Restrictions::order(Order::Shuffled),
    cost: Cost { rounds: "2 lg p", bytes: "2m(p-1)/p" },
    ..Entry::new("circulant", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let blocks = Blocks::even(b, call.output);
    reduce_scatter::circulant(b, blocks.of(call.input), blocks);
    allgather::circulant(b, blocks);
}
