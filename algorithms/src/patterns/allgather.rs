//! Phases that spread blocks, each of which is in place at its owner.

use super::{Blocks, skips};
use crate::builder::Builder;
use crate::schedule::Span;

/// Each block goes round the ring.
pub(crate) fn ring(b: &mut Builder, blocks: Blocks) {
    ring_of_missing(b, blocks, |member, block| member == block);
}

/// The ring, without the messages whose block the receiving member `has` from the start.
pub(crate) fn ring_of_missing(b: &mut Builder, blocks: Blocks, has: impl Fn(usize, usize) -> bool) {
    for round in 1..b.size() {
        let (outgoing, incoming) = (b.before(round - 1), b.before(round));
        if !has(b.after(1), outgoing) {
            b.send(b.after(1), blocks.get(outgoing));
        }
        if !has(b.rank(), incoming) {
            b.recv(b.before(1), blocks.get(incoming));
        }
        b.wait();
    }
}

/// Each member multicasts its block, though not to one that is `complete` already.
pub(crate) fn multicast(b: &mut Builder, blocks: Blocks, complete: Option<usize>) {
    b.multicast(b.others().filter(|&member| Some(member) != complete), blocks.get(b.rank()));
    if complete != Some(b.rank()) {
        b.others().for_each(|member| b.recv(member, blocks.get(member)));
    }
    b.wait();
}

/// Träff's doubling for any number of members.
pub(crate) fn circulant(b: &mut Builder, blocks: Blocks) {
    for pair in skips(b.size()).windows(2) {
        let (skip, count) = (pair[0], pair[1] - pair[0]);
        for part in blocks.wrapped(b, b.rank(), count) {
            b.send(b.before(skip), part);
        }
        for part in blocks.wrapped(b, b.after(skip), count) {
            b.recv(b.after(skip), part);
        }
        b.wait();
    }
}

/// Every other member sends its `own` block to the root, which alone uses `blocks`.
pub(crate) fn at_root(b: &mut Builder, root: usize, own: Span, blocks: Blocks) {
    if b.rank() == root {
        b.others().for_each(|member| b.recv(member, blocks.get(member)));
        b.copy(own, blocks.get(root));
    } else {
        b.send(root, own);
    }
    b.wait();
}
