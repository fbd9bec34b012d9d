//! The node-leader scheme: a tree takes each node's blocks to its leader, which hands them out.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "scatter among node leaders, then through shared memory",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log N + 1", bytes: "m(p-1)" },
    races: &["", "radix=4", "radix=256"],
    ..Entry::new("smp", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Fan::layered(b, b.layout().nodes_only(), call.root, [arguments.radix(), usize::MAX])
        .scatter(b, call);
}
