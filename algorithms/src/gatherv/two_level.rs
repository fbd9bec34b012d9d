//! One message from each node: its leader collects the node's blocks and sends them on together.
//!
//! Leaders know the blocks' sizes from the survey. Ranks on the root's node send to the root.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "gather on each node, then send one message to the root",
    cost: Cost { rounds: "2", bytes: "m(p-1)" },
    relays: true,
    ..Entry::new("two_level", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let layout = b.layout();
    let node = layout.node_of(b.rank());
    let neighbours = layout.node_ranks(node);
    if b.rank() == call.root {
        let blocks = Blocks::listed(call.output, call.recv);
        let remote = (0..layout.shape().nodes).filter(|&other| other != node);
        let parcels: Vec<Parcel> = (remote.map(|node| layout.node_ranks(node)))
            .map(|ranks| Parcel::recv(b, ranks[0], ranks.iter().map(|&rank| blocks.get(rank))))
            .collect();
        for &rank in neighbours.iter().filter(|&&rank| rank != call.root) {
            b.recv(rank, blocks.get(rank));
        }
        b.copy(call.input, blocks.get(call.root));
        b.wait();
        parcels.into_iter().for_each(|parcel| parcel.open(b));
    } else if node == layout.node_of(call.root) || neighbours.len() == 1 {
        b.send(call.root, call.input);
    } else if b.rank() == neighbours[0] {
        let packed = b.scratch(call.node_counts.iter().sum());
        for (&rank, place) in neighbours.iter().zip(packed.split(call.node_counts.iter().copied()))
        {
            if rank == b.rank() { b.copy(call.input, place) } else { b.recv(rank, place) }
        }
        b.wait();
        b.send(call.root, packed);
    } else {
        b.send(neighbours[0], call.input);
    }
}
