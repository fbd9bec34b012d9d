//! Several leaders on each node. Those with the same index on their nodes form a lane over the
//! network, which has nothing to do with the [`Lane`](crate::schedule::Lane) of a message.

use crate::builder::Builder;
use crate::call::Call;
use crate::catalog::Arguments;
use crate::{Layout, Rank, Shape};

/// How many lanes cross the network: `leaders`, or as many as the smallest node has ranks.
pub(crate) fn count(b: &Builder, arguments: &Arguments) -> usize {
    arguments.number("leaders").min(b.layout().fewest_per_node())
}

/// This rank's index on its node, which is its lane, and the root's if it is on the same node.
pub(crate) fn seats(b: &Builder, root: usize) -> (usize, Option<usize>) {
    let [(node, lane), (root_node, root_lane)] =
        [b.rank(), root].map(|rank| b.layout().nodes_only().place(rank));
    (lane, (node == root_node).then_some(root_lane))
}

/// The ranks of every node whose index there, wrapped round the node of `rank`, is that of `rank`.
pub(crate) fn counterparts(layout: &Layout, rank: Rank) -> Vec<Rank> {
    let (home, seat) = layout.nodes_only().place(rank);
    let width = layout.node_ranks(home).len();
    let on = |node| layout.node_ranks(node).iter().skip(seat).step_by(width);
    (0..layout.shape().nodes).flat_map(on).copied().collect()
}

/// How many vectors more than on equal nodes a node's blocks for one rank's [`counterparts`] fill.
pub(crate) fn unevenness(layout: &Layout) -> usize {
    let Shape { nodes, ranks_per_node } = layout.shape();
    let are_alike = layout.fewest_per_node() == ranks_per_node;
    if are_alike { 0 } else { (nodes * ranks_per_node).div_ceil(layout.size()) }
}

/// Runs `network` among the ranks of this rank's lane, unless its slice is empty. The lane's root
/// is on the node of `call.root`.
pub(crate) fn run_network(b: &mut Builder, call: Call, arguments: &Arguments) {
    b.wait();
    if call.input.bytes == 0 {
        return;
    }
    let layout = b.layout();
    let (node, lane) = layout.nodes_only().place(b.rank());
    let call = Call { root: layout.node_of(call.root), ..call };
    let member = |node| layout.node_ranks(node)[lane];
    b.within(layout.shape().nodes, node, member, |b| arguments.algorithm("network").run(b, call));
}
