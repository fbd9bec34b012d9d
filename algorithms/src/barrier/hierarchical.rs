//! A barrier among the leaders of the outermost level, between arrival and release along k-nomial
//! trees at every level below.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "gather level by level, synchronise the top leaders, release",
    parameters: &[Parameter::network(Collective::Barrier, "dissemination"), Parameter::radix(4)],
    cost: Cost { rounds: "2 log c + lg N", bytes: "0" },
    races: &["", "network=dissemination(radix=4)"],
    ..Entry::new("hierarchical", build)
};

fn build(b: &mut Builder, _: Call, arguments: &Arguments) {
    levels::barrier(b, b.layout().every_level(), arguments);
}
