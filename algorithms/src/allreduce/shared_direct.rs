//! Every rank writes its vector to shared memory once, and reduces all the vectors itself.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "multicast the input, and reduce everybody's in rank order",
    restrictions: Restrictions::NONE.on_one_node(),
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    extra_vectors: |ranks, _, _| ranks,
    short_only: true,
    ..Entry::new("shared_direct", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    b.multicast(b.others(), call.input);
    combine(b, call.input, call.output);
}
