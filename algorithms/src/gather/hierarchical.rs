//! Blocks go up a k-nomial tree among the leaders of each level of the layout.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "gather level by level, innermost first",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log N + log c", bytes: "m(p-1)" },
    races: &["", "radix=8"],
    ..Entry::new("hierarchical", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Fan::layered(b, b.layout().every_level(), call.root, [arguments.radix(); 2]).gather(b, call);
}
