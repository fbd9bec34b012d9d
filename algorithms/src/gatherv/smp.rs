//! The node-leader scheme: each leader collects its node's blocks and sends them to the root.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "one message from each node",
    cost: Cost { rounds: "2", bytes: "m(p-1)" },
    relays: true,
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    Fan::nodes_at_root(b, b.layout().nodes_only(), call.root, usize::MAX).gather(b, call);
}
