//! Several leaders on each node, each reducing one slice and carrying it over the network.
//! With as many leaders as ranks it is the full-lane allreduce.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "reduce slices at k leaders, allreduce along their lanes, share",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[
        Parameter::LEADERS,
        Parameter::network(Collective::Allreduce, "recursive_doubling"),
    ],
    cost: Cost { rounds: "≤ c + lg N", bytes: "m(c + k - 2 + lg N)/k" },
    races: &[
        "",
        "network=ring",
        "leaders=8",
        "leaders=8,network=rabenseifner",
        "leaders=32,network=rabenseifner",
        "leaders=256,network=rabenseifner",
    ],
    ..Entry::new("multi_leader", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let slices = Blocks::among(b, call.output, lanes::count(b, arguments));
    let (lane, _) = lanes::seats(b, 0);
    let own = slices.get(lane);
    b.within_node(|b| reduce_scatter::pairwise(b, slices.of(call.input), own));
    lanes::run_network(b, Call::new(own, own, 0), arguments);
    b.within_node(|b| allgather::multicast(b, slices, None));
}
