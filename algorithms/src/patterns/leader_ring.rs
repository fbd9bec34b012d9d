//! A ring of node leaders that keeps every link busy.
//!
//! A node sends only to the next, over one connection. Every block is dealt out among several
//! pipelines, so that while one waits for a message, those of the others are on the wire. In each
//! of them the work inside the node runs ahead of the ring, or behind it, on a strand of its own.

use super::{Blocks, Tree};
use crate::Rank;
use crate::builder::Builder;
use crate::catalog::Arguments;
use crate::schedule::Span;

/// The settings worth racing. Over TCP, MPI libraries send short messages without a handshake.
pub(crate) const RACES: &[&str] = &[
    "segment=32KiB",
    "segment=16KiB",
    "segment=64KiB",
    "segment=32KiB,window=8",
    "segment=256KiB,window=2",
];

/// The radix of the tree that multicasts inside a node.
pub(crate) const RELEASE_RADIX: usize = 16;

/// What is done with a segment of every block, in this order.
pub(crate) enum Stage {
    /// The node's ranks bring their data to its leader.
    Collect,
    /// The leaders work round the ring. They are the builder's members, numbered as their nodes.
    Circle,
    /// The leader hands out what has come.
    Release,
}

/// Gives the present segment of a block.
pub(crate) type Cut<'a> = &'a dyn Fn(Span) -> Span;

/// Takes blocks, of which none is longer than `longest`, through the stages.
pub(crate) fn run(
    b: &mut Builder,
    longest: Span,
    arguments: &Arguments,
    body: impl Fn(&mut Builder, &Stage, Cut),
) {
    let (layout, window) = (b.layout(), arguments.number("window"));
    let (node, seat) = layout.nodes_only().place(b.rank());
    let stages = [Some(Stage::Collect), (seat == 0).then_some(Stage::Circle), Some(Stage::Release)];
    let (nodes, leader) = (layout.shape().nodes, |node| layout.node_ranks(node)[0]);
    let shares = Blocks::among(b, longest, window);
    b.parallel(window, |b, part| {
        let segments = b.segments(shares.get(part), arguments.segment_bytes()).ragged();
        b.pipeline(segments, &stages, |b, stage, segment| {
            let cut = |block| segment.scaled_to(shares.of(block).get(part));
            match stage {
                Stage::Circle => b.within(nodes, node, leader, |b| body(b, stage, &cut)),
                _ => body(b, stage, &cut),
            }
        });
    });
}

/// The tree that joins this rank's node to its leader, through the domains inside it.
pub(crate) fn node_tree(b: &mut Builder, radix: usize) -> Tree {
    Tree::layered(b, 0, radix, |_, _| Tree::default())
}

/// In [`Stage::Circle`]: the ranks of the node that is `hops` back round the ring.
pub(crate) fn ranks_behind<'a>(b: &Builder<'a>, hops: usize) -> &'a [Rank] {
    b.layout().node_ranks(b.before(hops))
}
