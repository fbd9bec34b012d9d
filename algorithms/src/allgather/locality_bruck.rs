//! The locality-aware Bruck allgather of Bienz et al. (2022), for any nodes.
//!
//! Nodes play Bruck's rounds with each of their ranks as a port, and share what arrives. Here the
//! first rank works too, so the radix is one more than the ranks of the smallest node.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "Bruck among nodes, each rank of a node talking to another node",
    cost: Cost { rounds: "1 + 2 ceil(lg N / lg(c+1))", bytes: "≤ m p" },
    ..Entry::new("locality_bruck", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let (layout, blocks) = (b.layout(), Blocks::of_output(b, call));
    let (hierarchy, nodes) = (layout.nodes_only(), layout.shape().nodes);
    let ((node, seat), ports) = (hierarchy.place(b.rank()), layout.fewest_per_node());
    let ((line, _), size) = (Line::tour(b, hierarchy), b.size());
    let ranks = |node: usize| layout.node_ranks(node % nodes);
    let start = |node: usize| node / nodes * size + hierarchy.tour().stop_of(ranks(node)[0]);
    let run = |first: usize, count: usize| {
        Bundle::along(blocks, line, start(first)..start(first + count))
    };

    b.within_node(|b| {
        b.multicast(b.others(), call.input);
        b.others().for_each(|member| b.recv(member, blocks.get(ranks(node)[member])));
    });
    b.copy(call.input, blocks.get(b.rank()));
    b.wait();
    for held in powers(ports + 1, nodes) {
        let distances = (held..nodes).step_by(held).take(ports);
        let count = |distance: usize| held.min(nodes - distance);
        b.reusing_scratch(|b| {
            let arrivals: Vec<_> =
                distances.clone().map(|far| run(node + far, count(far)).expect(b)).collect();
            if let Some(far) = distances.clone().nth(seat) {
                run(node, count(far)).send(b, ranks(node + nodes - far)[seat]);
                b.recv(ranks(node + far)[seat], arrivals[seat].packed);
                b.wait();
            }
            b.within_node(|b| {
                for (port, &Arrival { packed, .. }) in arrivals.iter().enumerate() {
                    if port == seat {
                        b.multicast(b.others(), packed)
                    } else {
                        b.recv(port, packed)
                    }
                }
            });
            b.wait();
            arrivals.into_iter().for_each(|arrival| arrival.open(b));
        });
    }
}
