//! Several leaders on each node. Each reduces the blocks of the ranks that its lane serves, and
//! carries them over the network. With as many leaders as ranks it is the full-lane reduce-scatter.

use super::vector::back_to_back;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "reduce slices at k leaders, reduce-scatter along their lanes, hand out",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::LEADERS, Parameter::network(Collective::ReduceScatter, "circulant")],
    cost: Cost { rounds: "≤ c + lg N", bytes: "≤ m p (c + 1)/k" },
    races: &["", "leaders=8", "leaders=64", "leaders=64,network=ring"],
    ..Entry::new("multi_leader", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (layout, input, lanes) =
        (b.layout(), Blocks::of_input(b, call), lanes::count(b, arguments));
    let (node, seat) = layout.nodes_only().place(b.rank());
    let (neighbours, nodes) = (layout.node_ranks(node), layout.shape().nodes);
    let served = |lane, node| layout.node_ranks(node).iter().copied().skip(lane).step_by(lanes);
    let share = |lane, node| served(lane, node).map(move |rank| input.get(rank));
    let slice = |lane| Bundle::from_iter((0..nodes).flat_map(|node| share(lane, node)));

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

    let shares = back_to_back((0..nodes).map(|node| Bundle::from_iter(share(seat, node)).bytes()));
    let is_own = served(seat, node).count() == 1;
    let results = if is_own { call.output } else { b.scratch(shares[node].bytes) };
    lanes::run_network(b, Call { send: &shares, ..Call::new(sum, results, 0) }, arguments);
    let mut results =
        results.split(share(seat, node).map(|block| block.bytes)).zip(served(seat, node));
    let (own, _) = results.next().expect("a leader serves itself first");
    results.for_each(|(result, rank)| b.send(rank, result));
    b.copy(own, call.output);
}
