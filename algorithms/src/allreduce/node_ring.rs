//! The ring, laid so that it enters every node, and every domain inside one, only once.

use super::ring;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "a ring that follows the layout",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::BLOCK_SEGMENT],
    cost: Cost { rounds: "2n(p-1)", bytes: "2m(p-1)/p" },
    races: &["", "segment=32KiB"],
    ..Entry::new("node_ring", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (tour, me) = b.layout().every_level().tour(b.rank());
    b.within(tour.len(), me, |stop| tour[stop], |b| (ring::ENTRY.build)(b, call, arguments));
}
