//! An allgather of the whole vectors, after which every rank does all the arithmetic itself.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "allgather the vectors, and reduce them on every rank",
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    extra_vectors: |ranks, _, _| ranks,
    short_only: true,
    ..Entry::new("allgather_reduce", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let room = b.scratch(b.size() * call.input.bytes);
    let vectors = Blocks::even(b, room);
    b.copy(call.input, vectors.get(b.rank()));
    allgather::circulant(b, vectors);
    reduce_all(b, vectors, call.output);
}

/// Reduces one vector for each member in the canonical order, overwriting them.
pub(super) fn reduce_all(b: &mut Builder, vectors: Blocks, result: Span) {
    for distance in powers(2, b.size()) {
        for left in (0..b.size() - distance).step_by(2 * distance) {
            b.reduce(vectors.get(left), vectors.get(left + distance), vectors.get(left));
        }
    }
    b.copy(vectors.get(0), result);
}
