//! Pairwise exchange: in each round the ranks whose sum is that round's number swap blocks.
//!
//! A block leaves in the round in which its place is filled, so in place one spare block will do.

use super::buffers::{blocks, swap};
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "swap blocks with one rank after another",
    cost: Cost { rounds: "≤ p", bytes: "m(p-1)" },
    ..Entry::new("pairwise", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let (me, size) = (b.rank(), b.size());
    let [input, output] = blocks(b, call);
    let mut own = Some(me);
    for peer in (0..size).map(|round| (round + size - me) % size).filter(|&peer| peer != me) {
        b.reusing_scratch(|b| {
            swap(b, peer, [input, output]);
            own.take().into_iter().for_each(|me| b.copy(input.get(me), output.get(me)));
        });
    }
    own.into_iter().for_each(|me| b.copy(input.get(me), output.get(me)));
}
