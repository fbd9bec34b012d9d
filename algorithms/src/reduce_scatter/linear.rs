//! Every block goes straight to its owner, which reduces them all in the canonical order.

use super::vector::reduce_from_others;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "send every block to its owner at once",
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let input = Blocks::of_input(b, call);
    b.others().for_each(|peer| b.send(peer, input.get(peer)));
    reduce_from_others(b, input.get(b.rank()), call.output);
}
