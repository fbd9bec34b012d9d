//! The root sends to several leaders on each node, each of which serves a share of its ranks.

use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "k messages to each node",
    parameters: &[Parameter::LEADERS],
    cost: Cost { rounds: "≤ 2", bytes: "m(p-1)" },
    races: &["", "leaders=4"],
    ..Entry::new("multi_leader", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Fan::lanes(b, call.root, arguments.number("leaders")).scatter(b, call);
}
