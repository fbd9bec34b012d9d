//! Totals go outwards level by level, the outermost leaders run an exscan, and prefixes come back in.
//! If some domain's ranks are not consecutive, only the nodes count, as in `smp`.

use super::sweeps::by_levels;
use crate::prelude::*;

pub(super) const fn entry<const INCLUSIVE: bool>() -> Entry {
    Entry {
        family: Family::Hierarchical,
        idea: "totals level by level, exscan at the top, prefixes back down",
        restrictions: Restrictions::order(Order::Ranks),
        parameters: const {
            &[Parameter::network(Collective::Exscan, "recursive_doubling"), Parameter::SEGMENT]
        },
        cost: Cost { rounds: "≤ n(2 lg c + lg N)", bytes: "m lg p" },
        extra_vectors: |_, layout, _| {
            powers(2, layout.most_per_outer_domain()).count() + layout.levels().len() + 2
        },
        races: &["", "network=chain,segment=64KiB"],
        ..Entry::new("hierarchical", build::<INCLUSIVE>)
    }
}

fn build<const INCLUSIVE: bool>(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (layout, deep) = (b.layout(), b.layout().every_level());
    let hierarchy = if deep.is_consecutive() { deep } else { layout.nodes_only() };
    by_levels(b, hierarchy, call, INCLUSIVE, arguments, arguments.segment_bytes());
}
