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
    let tour = b.layout().every_level().tour();
    let (me, rank_at) = (tour.stop_of(b.rank()), |stop| tour.rank_at(stop));
    b.within(tour.size(), me, rank_at, |b| (ring::ENTRY.build)(b, call, arguments));
}
