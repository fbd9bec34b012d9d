//! The ring, laid so that it enters every domain once however the ranks are placed.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "a ring that follows the layout",
    cost: Cost { rounds: "p-1", bytes: "m(p-1)" },
    ..Entry::new("node_ring", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    super::ring::circle(b, call, Line::tour(b, b.layout().every_level()));
}
