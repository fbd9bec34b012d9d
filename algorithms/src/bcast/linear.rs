//! The root serves every rank itself.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "the root sends to all at once",
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::star(b, call.root);
    tree.bcast(b, call.output, arguments.segment_bytes(), Delivery::Separate);
}
