//! One message for each pair of nodes, with the pairs shared out among several leaders. Blocks that
//! stay on their node go directly, while the network is busy.

use super::depot::{Address, Depot};
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "one message between two nodes, sent and received by k leaders in turn",
    parameters: &[Parameter::LEADERS],
    cost: Cost { rounds: "3", bytes: "m(2c(c-1)N/k + p - 1)" },
    races: &["", "leaders=8", "leaders=64"],
    ..Entry::new("node_aggregated", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let leaders = arguments.number("leaders");
    let gateway =
        |at: Address, other: Address| at.neighbours[other.node % leaders.min(at.neighbours.len())];
    Depot::by_way_of(b, call, |from, to, _| match from.node == to.node {
        true => [from.rank, to.rank],
        false => [gateway(from, to), gateway(to, from)],
    });
}
