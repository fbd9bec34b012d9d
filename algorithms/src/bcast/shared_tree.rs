//! Fan-out in shared memory: a parent writes the data once for each batch of children.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "write once, and let k-1 ranks read",
    restrictions: Restrictions::NONE.on_one_node(),
    parameters: &[Parameter::radix(16), Parameter::SEGMENT],
    cost: Cost { rounds: "n - 1 + log p", bytes: "m log p" },
    races: &["", "radix=4", "radix=256", "radix=4,segment=32KiB"],
    ..Entry::new("shared_tree", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::knomial(b, call.root, arguments.radix());
    tree.bcast(b, call.output, arguments.segment_bytes(), Delivery::Shared);
}
