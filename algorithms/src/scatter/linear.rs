//! The root sends every rank its block.

use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "the root sends to all at once",
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    if b.rank() == call.root {
        let blocks = Blocks::of_input(b, call);
        b.others().for_each(|member| b.send(member, blocks.get(member)));
        b.copy(blocks.get(call.root), call.output);
    } else {
        b.recv(call.root, call.output);
    }
}
