//! Several leaders on each node. Each reduces the blocks of the ranks that its lane serves, and
//! carries them over the network. With as many leaders as ranks it is the full-lane reduce-scatter.

use crate::Block;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "reduce slices at k leaders, reduce-scatter along their lanes, hand out",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::LEADERS, Parameter::network(Collective::ReduceScatter, "circulant")],
    cost: Cost { rounds: "≤ c + lg N", bytes: "≤ m p (c + 1)/k" },
    extra_vectors: |_, _, _| 3,
    races: &["", "leaders=8", "leaders=64", "leaders=64,network=ring"],
    ..Entry::new("multi_leader", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (layout, input, lanes) =
        (b.layout(), Blocks::of_input(b, call), lanes::count(b, arguments));
    let (node, seat) = layout.nodes_only().place(b.rank());
    let (neighbours, nodes) = (layout.node_ranks(node), layout.shape().nodes);
    let served = |lane, node| layout.node_ranks(node)[lane..].iter().copied().step_by(lanes);
    let spaced = |first, count, step| Bundle::spaced(input, layout.size(), first, count, step);
    let share = |lane, node| match (&layout.node_ranks(node)[lane..], layout.node_stride()) {
        (ranks, Some(stride)) => spaced(ranks[0], ranks.len().div_ceil(lanes), stride * lanes),
        (_, None) => served(lane, node).map(|rank| input.get(rank)).collect(),
    };
    let are_alike = layout.fewest_per_node() == layout.shape().ranks_per_node;
    let lanes_run_on =
        are_alike && layout.node_stride() == Some(1) && neighbours.len().is_multiple_of(lanes);
    let slice = |lane| match lanes_run_on {
        true => spaced(lane, layout.size() / lanes, lanes),
        false => Bundle::joined((0..nodes).map(|node| share(lane, node))),
    };

    let mut so_far = if seat < lanes { slice(seat).pack(b) } else { Span::EMPTY };
    let sum = if neighbours.len() > 1 { b.scratch(so_far.bytes) } else { so_far };
    b.within_node(|b| {
        for distance in 1..b.size() {
            b.reusing_scratch(|b| {
                if b.after(distance) < lanes {
                    let packed = slice(b.after(distance)).pack(b);
                    b.send(b.after(distance), packed);
                }
                b.recv_reduce(b.before(distance), so_far, sum);
            });
            so_far = sum;
        }
    });
    if seat >= lanes {
        return b.recv(neighbours[seat % lanes], call.output);
    }

    let listed = if are_alike && call.send.is_empty() { 0 } else { nodes };
    let shares = Block::back_to_back((0..listed).map(|node| share(seat, node).bytes()));
    let is_own = served(seat, node).count() == 1;
    let results = if is_own { call.output } else { b.scratch(share(seat, node).bytes()) };
    lanes::run_network(b, Call { send: &shares, ..Call::new(sum, results, 0) }, arguments);
    let mut results =
        results.split(served(seat, node).map(|rank| input.get(rank).bytes)).zip(served(seat, node));
    let (own, _) = results.next().expect("a leader serves itself first");
    results.for_each(|(result, rank)| b.send(rank, result));
    b.copy(own, call.output);
}
