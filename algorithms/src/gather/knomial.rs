//! Blocks go up a k-nomial tree: fewer hops than in the binomial one, and more messages at once.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "runs of blocks merge k at a time",
    parameters: &[Parameter::radix(4)],
    cost: Cost { rounds: "log p", bytes: "m(p-1)" },
    races: &["", "radix=8"],
    ..Entry::new("knomial", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    Fan::knomial(b, call.root, arguments.radix()).gather(b, call);
}
