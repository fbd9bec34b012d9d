//! A pipeline along one chain of ranks, or along several.
//!
//! With one chain and many segments every link is busy all the time and carries the vector once.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "segments flow from each rank to the next",
    parameters: &[
        Parameter::count("chains", 1, "how many chains hang from the root"),
        Parameter::SEGMENT,
    ],
    cost: Cost { rounds: "n - 1 + ceil((p-1)/k)", bytes: "k m" },
    races: &["segment=8KiB", "segment=32KiB", "segment=128KiB", "chains=4,segment=32KiB"],
    ..Entry::new("chain", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::chains(b, call.root, arguments.number("chains"));
    tree.bcast(b, call.output, arguments.segment_bytes(), Delivery::Separate);
}
