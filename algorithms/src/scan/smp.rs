//! The node-leader scheme: totals go to each node's leader, the leaders run an exscan, and prefixes
//! come back down. A node whose ranks are not consecutive has no total; then all ranks run `network`.

use super::sweeps::by_levels;
use crate::prelude::*;

pub(super) const fn entry<const INCLUSIVE: bool>() -> Entry {
    Entry {
        family: Family::Smp,
        idea: "total on each node, exscan among leaders, prefixes back down",
        restrictions: Restrictions::order(Order::Ranks),
        parameters: const { &[Parameter::network(Collective::Exscan, "recursive_doubling")] },
        cost: Cost { rounds: "≤ 2 lg c + lg N", bytes: "m lg p" },
        extra_vectors: |_, layout, _| powers(2, layout.shape().ranks_per_node).count() + 2,
        races: &["", "network=chain(segment=32KiB)"],
        ..Entry::new("smp", build::<INCLUSIVE>)
    }
}

fn build<const INCLUSIVE: bool>(b: &mut Builder, call: Call, arguments: &Arguments) {
    by_levels(b, b.layout().nodes_only(), call, INCLUSIVE, arguments, 0);
}
