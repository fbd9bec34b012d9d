//! Several leaders on each node, each reducing one slice and carrying it over the network.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "reduce slices at k leaders, reduce along their lanes, gather",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::LEADERS, Parameter::network(Collective::Reduce, "binomial")],
    cost: Cost { rounds: "≤ c + lg N", bytes: "m(c + k - 2 + lg N)/k" },
    races: &["", "leaders=4,network=rabenseifner", "leaders=32,network=rabenseifner"],
    ..Entry::new("multi_leader", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let input = Blocks::among(b, call.input, lanes::count(b, arguments));
    let (lane, root) = lanes::seats(b, call.root);
    let own = input.workspace(b, call.output, lane);
    b.within_node(|b| reduce_scatter::pairwise(b, input, own));
    lanes::run_network(b, Call::new(own, own, call.root), arguments);
    if let Some(root) = root {
        b.within_node(|b| allgather::at_root(b, root, own, input.of(call.output)));
    }
}
