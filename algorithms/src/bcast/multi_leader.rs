//! Several leaders on each node, each carrying one slice over the network (the multi-lane
//! decomposition).

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "scatter to k leaders, broadcast along their lanes, share on each node",
    parameters: &[Parameter::LEADERS, Parameter::network(Collective::Bcast, "binomial")],
    cost: Cost { rounds: "lg N + 2", bytes: "m + m lg N / k" },
    races: &["", "leaders=4,network=scatter_ring", "leaders=16,network=scatter_doubling"],
    ..Entry::new("multi_leader", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let slices = Blocks::among(b, call.output, lanes::count(b, arguments));
    let (lane, root) = lanes::seats(b, call.root);
    b.within_node(|b| match root {
        Some(root) if root == lane => b.others().for_each(|to| b.send(to, slices.get(to))),
        Some(root) => b.recv(root, slices.get(lane)),
        None => {}
    });
    lanes::run_network(b, Call::bcast(slices.get(lane), call.root), arguments);
    b.within_node(|b| allgather::multicast(b, slices, root));
}
