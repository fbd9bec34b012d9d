//! Every block goes straight to its owner, which reduces them all in the canonical order.

use super::vector::{deliver, reduce_from_others, result_place};
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "send every block to its owner at once",
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let (input, result) = (Blocks::of_input(b, call), result_place(b, call));
    b.others().for_each(|peer| b.send(peer, input.get(peer)));
    reduce_from_others(b, input.get(b.rank()), result);
    deliver(b, result, call.output);
}
