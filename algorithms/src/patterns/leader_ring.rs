//! Rings of node leaders that keep every link busy.
//!
//! A node sends only to the next. Every block is dealt out among several pipelines, so that while
//! one waits for a message, those of the others are on the wire. In each of them the work inside
//! the node runs ahead of the ring, or behind it, on a strand of its own. The pipelines are dealt
//! out among a node's leaders, since one core may be too slow to fill the link.

use super::{Blocks, Tree, lanes};
use crate::Rank;
use crate::builder::Builder;
use crate::catalog::Arguments;
use crate::schedule::Span;

/// The settings worth racing. Over TCP, MPI libraries send short messages without a handshake.
pub(crate) const RACES: &[&str] = &[
    "segment=32KiB",
    "segment=16KiB",
    "segment=32KiB,leaders=1",
    "segment=32KiB,window=8",
    "segment=32KiB,window=8,leaders=4",
    "segment=256KiB,window=2",
];

/// The radix of the tree that multicasts inside a node.
const RELEASE_RADIX: usize = 16;

/// What is done with a segment of every block, in this order.
pub(crate) enum Stage {
    /// The node's ranks bring their data to its leader.
    Collect,
    /// The leaders work round the ring. They are the builder's members, numbered as their nodes.
    Circle,
    /// The leader hands out what has come.
    Release,
}

/// One of the leaders of this rank's node, and the trees that join the node to it.
pub(crate) struct Leader {
    pub rank: Rank,
    pub up: Tree,
    pub down: Tree,
}

/// Gives the present segment of a block.
pub(crate) type Cut<'a> = &'a dyn Fn(Span) -> Span;

/// The leaders of this rank's node.
pub(crate) fn leaders(b: &mut Builder, arguments: &Arguments) -> Vec<Leader> {
    let count = lanes::count(b, arguments).min(arguments.number("window"));
    let ranks = b.layout().node_ranks(b.layout().node_of(b.rank()));
    let leader = |lane| {
        let rank = spread(ranks, lane, count);
        let [up, down] =
            [2, RELEASE_RADIX].map(|radix| Tree::layered(b, rank, radix, |_, _| Tree::default()));
        Leader { rank, up, down }
    };
    (0..count).map(leader).collect()
}

/// Takes blocks, of which none is longer than `longest`, through the stages.
pub(crate) fn run(
    b: &mut Builder,
    longest: Span,
    leaders: &[Leader],
    arguments: &Arguments,
    body: impl Fn(&mut Builder, &Stage, &Leader, Cut),
) {
    let (me, layout, window) = (b.rank(), b.layout(), arguments.number("window"));
    let (nodes, node) = (layout.shape().nodes, layout.node_of(me));
    let shares = Blocks::among(b, longest, window);
    b.parallel(window, |b, part| {
        let lane = part % leaders.len();
        let (leader, peer) =
            (&leaders[lane], |node| spread(layout.node_ranks(node), lane, leaders.len()));
        let circle = (leader.rank == me).then_some(Stage::Circle);
        let stages = [Some(Stage::Collect), circle, Some(Stage::Release)];
        let segments = b.segments(shares.get(part), arguments.segment_bytes()).even().ragged();
        b.pipeline(segments, &stages, |b, stage, segment| {
            let cut = |block| segment.scaled_to(shares.of(block).get(part));
            match stage {
                Stage::Circle => b.within(nodes, node, peer, |b| body(b, stage, leader, &cut)),
                _ => body(b, stage, leader, &cut),
            }
        });
    });
}

/// In [`Stage::Circle`]: the ranks of the node that is `hops` back round the ring.
pub(crate) fn ranks_behind<'a>(b: &Builder<'a>, hops: usize) -> &'a [Rank] {
    b.layout().node_ranks(b.before(hops))
}

/// One of `count` ranks that lie evenly apart, and so in different domains if a node has several.
fn spread(ranks: &[Rank], index: usize, count: usize) -> Rank {
    ranks[index * ranks.len() / count]
}
