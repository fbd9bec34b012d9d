//! Several leaders on each node collect a share of its blocks each, and send them to the root.

use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "k messages from each node",
    parameters: &[Parameter::LEADERS],
    cost: Cost { rounds: "≤ 2", bytes: "m(p-1)" },
    races: &["", "leaders=4"],
    ..Entry::new("multi_leader", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Fan::lanes(b, call.root, arguments.number("leaders")).gather(b, call);
}
