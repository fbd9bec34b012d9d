//! Fan-in and fan-out in shared memory: a parent releases each batch of children with one signal.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "gather up a tree and release by multicast",
    restrictions: Restrictions::NONE.on_one_node(),
    parameters: &[Parameter::radix(4)],
    cost: Cost { rounds: "2 log p", bytes: "0" },
    races: &["", "radix=16"],
    ..Entry::new("shared_tree", build)
};

fn build(b: &mut Builder, _: Call, arguments: &Arguments) {
    let tree = Tree::knomial(b, 0, arguments.radix());
    tree.arrive(b);
    tree.release(b, Delivery::Shared);
}
