//! One pipeline through the whole layout: a chain of node leaders, each with a tree below it.
//!
//! Whatever the placement, each node receives the vector once and sends it once, so a long
//! broadcast takes little more than one message's time on the wire. With several pipelines, the
//! links stay busy while one of them waits for a segment or hands it out.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "segments flow along a chain of nodes and fan out inside each",
    parameters: &[Parameter::radix(4), Parameter::SEGMENT, Parameter::pipelines(1)],
    cost: Cost { rounds: "≤ n + N - 2 + log c", bytes: "m(1 + log c)" },
    races: &[
        "segment=8KiB",
        "segment=32KiB",
        "segment=128KiB",
        "segment=16KiB,window=4",
        "segment=32KiB,window=4",
    ],
    ..Entry::new("node_chain", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::layered(b, call.root, arguments.radix(), |b, root| Tree::chains(b, root, 1));
    let window = arguments.number("window");
    let shares = Blocks::among(b, call.output, window);
    b.parallel(window, |b, part| {
        tree.bcast(b, shares.get(part), arguments.segment_bytes(), Delivery::Shared);
    });
}
