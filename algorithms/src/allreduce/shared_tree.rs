//! Fan-in and fan-out in shared memory, along one k-nomial tree.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Smp,
    idea: "reduce up a tree and multicast down it",
    restrictions: Restrictions::order(Order::Ranks).on_one_node(),
    parameters: &[Parameter::radix(4), Parameter::SEGMENT],
    cost: Cost { rounds: "(n+1) log p", bytes: "m(k-1) log p" },
    extra_vectors: |ranks, _, arguments| arguments.radix().min(ranks) - 1,
    races: &["", "radix=16"],
    short_only: true,
    ..Entry::new("shared_tree", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let tree = Tree::knomial(b, 0, arguments.radix());
    let up = |b: &mut Builder, call: Call| tree.fan_in(b, call);
    tree.allreduce(b, call, arguments.segment_bytes(), up, Delivery::Shared);
}
