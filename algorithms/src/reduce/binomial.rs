//! The binomial tree, in rank order for any root. Its bracketing is the canonical one.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "neighbours combine in pairs, then pairs of pairs, and so on",
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n lg p", bytes: "m lg p" },
    races: &["", "segment=32KiB"],
    ..Entry::new("binomial", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Tree::knomial(b, call.root, 2).reduce(b, call, arguments.segment_bytes());
}
