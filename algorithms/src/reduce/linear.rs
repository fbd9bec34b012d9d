//! The root takes in every rank's vector itself, working outwards from its own.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "the root reduces the vectors one by one",
    restrictions: Restrictions::order(Order::Ranks),
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n(p-1)", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::star(b, call.root);
    tree.reduce(b, call, arguments.segment_bytes());
}
