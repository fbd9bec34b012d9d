//! Every rank sends its block to every other. With `copy=get`, each reads the others' memory.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "all pairs exchange their blocks at once",
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    ..Entry::new("direct", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let blocks = Blocks::of_output(b, call);
    b.others().for_each(|member| b.send(member, call.input));
    b.others().for_each(|member| b.recv(member, blocks.get(member)));
    b.copy(call.input, blocks.get(b.rank()));
}
