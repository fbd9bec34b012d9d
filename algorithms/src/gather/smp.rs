//! The node-leader scheme: each leader collects its node's blocks, and a tree joins the leaders.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "gather through shared memory, then among node leaders",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log N + 1", bytes: "m(p-1)" },
    races: &["", "radix=4", "radix=256"],
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Fan::layered(b, b.layout().nodes_only(), call.root, [arguments.radix(), usize::MAX])
        .gather(b, call);
}
