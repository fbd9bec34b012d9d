//! Exchanges among a power of two of members; [`Fold`](super::Fold) makes them one.

use std::ops::Range;

use super::{Blocks, Fold, powers};
use crate::builder::Builder;
use crate::call::Call;
use crate::schedule::Span;

/// Recursive halving of a vector, and the doubling that undoes it.
///
/// Neighbours go first, which keeps the canonical bracketing and sends the most over the shortest
/// distance. A member ends with the block whose index is its own with the bits reversed.
pub(crate) struct Butterfly(Vec<Halving>);

struct Halving {
    distance: usize,
    keep: Range<usize>,
    give: Range<usize>,
}

impl Butterfly {
    pub fn new(b: &Builder) -> Self {
        let mut left = 0..b.size();
        let halvings = powers(2, b.size()).map(|distance| {
            let middle = left.start.midpoint(left.end);
            let (low, high) = (left.start..middle, middle..left.end);
            let (keep, give) = if b.rank() & distance == 0 { (low, high) } else { (high, low) };
            left = keep.clone();
            Halving { distance, keep, give }
        });
        Self(halvings.collect())
    }

    /// Leaves this member's part of `work` fully reduced.
    pub fn reduce_scatter(&self, b: &mut Builder, input: Span, work: Span) {
        if self.0.is_empty() {
            b.copy(input, work);
        }
        let mut so_far = input;
        for halving in &self.0 {
            let (peer, keep, give) = halving.of(b, so_far);
            b.exchange_reduce(peer, give, keep, halving.of(b, work).1);
            so_far = work;
        }
    }

    /// Gives every member its part of member 0's `data`.
    pub fn scatter(&self, b: &mut Builder, data: Span) {
        for halving in &self.0 {
            let (peer, keep, give) = halving.of(b, data);
            match b.rank() / halving.distance {
                0 => b.send(peer, give),
                1 => b.recv(peer, keep),
                _ => {}
            }
            b.wait();
        }
    }

    /// Gives every member all parts.
    pub fn allgather(&self, b: &mut Builder, data: Span) {
        self.double(b, data, |_, _| true);
    }

    /// Likewise after [`Self::scatter`], without sending back what a member has handed out.
    pub fn allgather_scattered(&self, b: &mut Builder, data: Span) {
        self.double(b, data, |member, distance| member >= distance);
    }

    /// Gives `root` all parts.
    pub fn gather(&self, b: &mut Builder, data: Span, root: usize) {
        self.double(b, data, |member, distance| (member ^ root) < distance);
    }

    /// Doubles the part of each member that, at that distance, `wants` its peer's.
    fn double(&self, b: &mut Builder, data: Span, wants: impl Fn(usize, usize) -> bool) {
        for halving in self.0.iter().rev() {
            let (peer, keep, give) = halving.of(b, data);
            if wants(peer, halving.distance) {
                b.send(peer, keep);
            }
            if wants(b.rank(), halving.distance) {
                b.recv(peer, give);
            }
            b.wait();
        }
    }
}

impl Halving {
    /// The peer, and the parts of `whole` that this member keeps and gives.
    fn of(&self, b: &Builder, whole: Span) -> (usize, Span, Span) {
        let blocks = Blocks::even(b, whole);
        (b.rank() ^ self.distance, blocks.range(self.keep.clone()), blocks.range(self.give.clone()))
    }
}

/// An allreduce that folds to a power of `radix` and exchanges whole vectors.
///
/// `round` gets the round's power of `radix`, the operand and the place for the result. The two
/// take turns between the output and a spare, since a vector that is being sent cannot change.
pub(crate) fn exchange_all(
    b: &mut Builder,
    call: Call,
    radix: usize,
    round: impl Fn(&mut Builder, usize, Span, Span),
) {
    let fold = Fold::new(b, radix, 0);
    let rounds = if fold.remains() { powers(radix, fold.size()).count() } else { 0 };
    let needs_spare = rounds + usize::from(fold.absorbs()) > 1;
    let places =
        [call.output, if needs_spare { b.scratch(call.output.bytes) } else { call.output }];

    let mut so_far = fold.reduce(b, call.input, places[rounds % 2]);
    fold.within(b, |b| {
        for (power, to_come) in powers(radix, b.size()).zip((0..rounds).rev()) {
            round(b, power, so_far, places[to_come % 2]);
            so_far = places[to_come % 2];
        }
        b.copy(so_far, call.output);
    });
    fold.unfold(b, call.output);
}
