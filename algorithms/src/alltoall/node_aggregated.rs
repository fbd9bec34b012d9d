//! One message for each pair of nodes, with the pairs shared out among several leaders. Blocks that
//! stay on their node go directly, while the network is busy.

use super::transit::{Address, Transit};
use crate::prelude::*;
use crate::relayed::Relayed;
use crate::{Layout, Rank, Shape};

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "one message between two nodes, sent and received by k leaders in turn",
    parameters: &[Parameter::LEADERS],
    cost: Cost { rounds: "3", bytes: "m(2c(c-1)N/k + p - 1)" },
    extra_vectors,
    races: &["", "leaders=8", "leaders=64"],
    relayed,
    ..Entry::new("node_aggregated", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let leaders = arguments.number("leaders");
    let gateway =
        |at: Address, other: Address| at.neighbours[other.node % leaders.min(at.neighbours.len())];
    Transit::by_way_of(
        b,
        call,
        &relayed(b.layout(), b.rank(), arguments),
        |from, to, _| match from.node == to.node {
            true => [from.rank, to.rank],
            false => [gateway(from, to), gateway(to, from)],
        },
    );
}

/// A leader relays to and from the nodes whose turn falls to it.
fn relayed(layout: &Layout, rank: Rank, arguments: &Arguments) -> Relayed {
    let (home, seat) = layout.nodes_only().place(rank);
    let leaders = arguments.number("leaders").min(layout.node_ranks(home).len());
    if seat >= leaders {
        return Relayed::default();
    }
    let nodes = (seat..layout.shape().nodes).step_by(leaders).filter(|&node| node != home);
    let peers: Vec<Rank> = nodes.flat_map(|node| layout.node_ranks(node)).copied().collect();
    Relayed::for_node(layout, rank, [peers.clone(), peers])
}

/// A leader receives and packs each block of its turn, on the way out and on the way in.
fn extra_vectors(ranks: usize, layout: &Layout, arguments: &Arguments) -> usize {
    let Shape { nodes, ranks_per_node } = layout.shape();
    let rank_turns = nodes * ranks_per_node.div_ceil(arguments.number("leaders")) + ranks_per_node;
    4 * (rank_turns * ranks_per_node).div_ceil(ranks).min(ranks_per_node)
}
