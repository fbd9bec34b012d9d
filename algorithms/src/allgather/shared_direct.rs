//! Every rank writes its block to shared memory once, and reads all the others'.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "multicast the own block",
    restrictions: Restrictions::NONE.on_one_node(),
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    ..Entry::new("shared_direct", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let blocks = Blocks::of_output(b, call);
    b.multicast(b.others(), call.input);
    b.others().for_each(|member| b.recv(member, blocks.get(member)));
    b.copy(call.input, blocks.get(b.rank()));
}
