//! Pairwise exchange among nodes: each deals with one other at a time, so no link has two nodes
//! sending into it. With an odd number of nodes, each sits out one round.
//!
//! Every block is dealt out among several pipelines, so that while one waits for a message, those of
//! the others are on the wire. Blocks that stay on their node are swapped meanwhile.

use super::buffers::{blocks, set_aside};
use super::pairwise::{opponents, swap_in_turn};
use crate::prelude::*;
use crate::{Layout, Rank};

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "swap blocks with one node after another, in k pipelines",
    parameters: &[
        Parameter::count("group", 1, "how many ranks of a node reach the network through one"),
        Parameter::SEGMENT,
        Parameter::pipelines(4),
    ],
    cost: Cost { rounds: "ceil(n/k)(p-c)", bytes: "m(p-1)" },
    races: &[
        "segment=32KiB",
        "segment=16KiB",
        "segment=64KiB",
        "segment=32KiB,window=2",
        "segment=256KiB,window=2",
        "group=2,segment=32KiB",
        "group=2,segment=16KiB",
        "group=2,segment=32KiB,window=8",
    ],
    streams: true,
    ..Entry::new("node_pairwise", build)
};

/// Two ranks that swap blocks: one on this node, and one on another.
struct Pair {
    near: Rank,
    far: Rank,
}

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (me, layout, [input, output]) = (b.rank(), b.layout(), blocks(b, call));
    let (group, window) = (arguments.number("group"), arguments.number("window"));
    let gateway = |rank| {
        let (node, seat) = layout.nodes_only().place(rank);
        layout.node_ranks(node)[seat - seat % group]
    };
    let (pairs, shares) = (pairs(layout, me, group), Blocks::among(b, input.get(me), window));
    b.parallel(window + 1, |b, part| {
        if part == window {
            let (node, seat) = layout.nodes_only().place(me);
            let neighbours = layout.node_ranks(node);
            let peers = opponents(seat, neighbours.len()).map(|seat| neighbours[seat]);
            return swap_in_turn(b, [input, output], peers);
        }
        for &Pair { near, far } in &pairs {
            let next = if gateway(me) == me { gateway(far) } else { gateway(me) };
            let segments = b.segments(shares.get(part), arguments.segment_bytes());
            b.for_segments(segments, 0, |b, segment| {
                let [give, take] =
                    [input, output].map(|blocks| segment.of(shares.of(blocks.get(far)).get(part)));
                if near == me {
                    let give = set_aside(b, give, take);
                    b.send(next, give);
                    b.recv(next, take);
                } else {
                    relay(b, near, next, give.bytes);
                }
            });
        }
    });
}

/// The pairs whose blocks `rank` handles, in an order that all who handle them share.
fn pairs(layout: &Layout, rank: Rank, group: usize) -> Vec<Pair> {
    let (node, seat) = layout.nodes_only().place(rank);
    let here = layout.node_ranks(node);
    let served = seat..here.len().min(seat + if seat.is_multiple_of(group) { group } else { 1 });
    let mut pairs = Vec::new();
    for other in opponents(node, layout.shape().nodes) {
        let there = layout.node_ranks(other);
        let width = here.len().max(there.len());
        let mut seats: Vec<_> =
            served.clone().flat_map(|near| (0..there.len()).map(move |far| (near, far))).collect();
        // Pairs whose seats are equally far apart have no rank in common, and can swap at once.
        seats.sort_unstable_by_key(|&(near, far)| {
            let (first, second) = if node < other { (near, far) } else { (far, near) };
            ((second + width - first) % width, first)
        });
        pairs.extend(seats.iter().map(|&(near, far)| Pair { near: here[near], far: there[far] }));
    }
    pairs
}

/// Swaps a message of `bytes` with the other node's `gateway`, on behalf of `guest`.
fn relay(b: &mut Builder, guest: Rank, gateway: Rank, bytes: usize) {
    let [outgoing, incoming] = [bytes; 2].map(|bytes| b.scratch(bytes));
    b.recv(guest, outgoing);
    b.wait();
    b.send(gateway, outgoing);
    b.recv(gateway, incoming);
    b.wait();
    b.send(guest, incoming);
}
