//! Several leaders on each node, each carrying the blocks of a share of its ranks over the network
//! (Träff and Hunold's multi-lane decomposition, 2020).

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "gather at k leaders, allgather along their lanes, share on each node",
    parameters: &[Parameter::LEADERS, Parameter::network(Collective::Allgatherv, "bruck")],
    cost: Cost { rounds: "≤ lg N + 2", bytes: "≤ m p" },
    races: &[
        "",
        "network=ring",
        "leaders=4",
        "leaders=16",
        "leaders=256",
        "leaders=256,network=ring",
    ],
    ..Entry::new("multi_leader", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (layout, lanes) = (b.layout(), lanes::count(b, arguments));
    let nodes = layout.shape().nodes;
    let shares = |node| Shares::new(layout.node_ranks(node).len(), lanes);
    let share = |lane, node| &layout.node_ranks(node)[shares(node).members(lane)];
    let (mut order, mut starts) = (Vec::with_capacity(b.size()), vec![0]);
    for index in 0..lanes * nodes {
        order.extend_from_slice(share(index / nodes, index % nodes));
        starts.push(order.len());
    }
    let start = |lane: usize, node: usize| starts[lane * nodes + node];

    let (node, seat) = layout.nodes_only().place(b.rank());
    let (line, lane) = (Line::Listed(&order), shares(node).of(seat));
    let offset = seat - shares(node).start(lane);
    let (row, arrival) = Row::of_output(b, call, line);
    let fan = Fan::star(line, start(lane, node) + offset, start(lane, node)..start(lane, node + 1));
    let gathered = fan.gather_in(b, call.input, &row);
    if offset == 0 {
        let network = arguments.algorithm("network");
        let spread =
            |b: &mut Builder| row.spread(b, network, gathered, |at| start(lane, at), false);
        b.within(nodes, node, |node| share(lane, node)[0], spread);
    }
    b.within_node(|b| {
        for lane in 0..lanes {
            let (leader, slice) =
                (shares(node).start(lane), row.part(start(lane, 0)..start(lane, nodes)));
            if leader == seat { b.multicast(b.others(), slice) } else { b.recv(leader, slice) }
        }
    });
    b.wait();
    arrival.open(b);
}
