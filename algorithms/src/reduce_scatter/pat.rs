//! Parallel aggregated trees (Jeaugey, 2025): a binomial tree for each block, nearest hop first.
//!
//! At most k trees advance in step and share their messages. They are walked depth first, so the
//! scratch holds a logarithmic number of messages however many ranks there are.

use super::vector::deliver;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "a binomial tree for each block, up to k of them in a message",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::count("blocks", 8, "the most blocks in one message")],
    cost: Cost { rounds: "p/k - 1 + lg k", bytes: "m(p-1)" },
    races: &["", "blocks=64"],
    ..Entry::new("pat", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let stride = b.size().div_ceil(arguments.number("blocks")).next_power_of_two();
    let mut trees = Trees { input: Blocks::of_input(b, call), first: 0, stride };
    let mut pieces = trees.blocks(b, b.size());
    if stride > 1 {
        let sums = trees.collect(b, stride);
        pieces = trees.split(b, sums);
    }
    while trees.stride < b.size() {
        let width = trees.stride;
        let [keep, give] = [0, 1].map(|parity| {
            Bundle::from_iter(pieces.iter().copied().skip(parity).step_by(2)).pack(b)
        });
        trees.stride *= 2;
        let sums = if trees.stride >= b.size() { call.output } else { b.scratch(keep.bytes) };
        trees.hop(b, width, give, keep, sums);
        pieces = trees.split(b, sums);
    }
    deliver(b, pieces[0], call.output);
}

/// The trees of the blocks that belong to the ranks `first`, `first + stride`, ... ahead.
#[derive(Clone, Copy)]
struct Trees<'a> {
    input: Blocks<'a>,
    first: usize,
    stride: usize,
}

impl Trees<'_> {
    /// Their blocks back to back, reduced over this rank and the `width - 1` behind it.
    fn collect(self, b: &mut Builder, width: usize) -> Span {
        if width == 1 {
            return Bundle::from_iter(self.blocks(b, b.size())).pack(b);
        }
        let half = width / 2;
        if self.first + half >= b.size() {
            return self.collect(b, half);
        }
        let sums = b.scratch(self.bytes(b, b.size()));
        b.reusing_scratch(|b| {
            let keep = self.collect(b, half);
            let give = Self { first: self.first + half, ..self }.collect(b, half);
            self.hop(b, half, give, keep, sums);
        });
        sums
    }

    /// Sends `give` to the rank `distance` ahead, and adds what comes from as far behind to `keep`.
    fn hop(self, b: &mut Builder, distance: usize, give: Span, keep: Span, sums: Span) {
        let incoming_bytes = self.bytes(b, b.size() - distance);
        let [(with, rest), (into, rest_place)] = [keep, sums].map(|whole| {
            (
                whole.part(0, incoming_bytes),
                whole.part(incoming_bytes, whole.bytes - incoming_bytes),
            )
        });
        b.send(b.after(distance), give);
        b.recv_reduce(b.before(distance), with, into);
        b.copy(rest, rest_place);
        b.wait();
    }

    fn split(self, b: &Builder, sums: Span) -> Vec<Span> {
        sums.split(self.blocks(b, b.size()).iter().map(|block| block.bytes)).collect()
    }

    fn bytes(self, b: &Builder, limit: usize) -> usize {
        self.blocks(b, limit).iter().map(|block| block.bytes).sum()
    }

    /// Their blocks of the input, for the ranks less than `limit` ahead.
    fn blocks(self, b: &Builder, limit: usize) -> Vec<Span> {
        (self.first..limit)
            .step_by(self.stride)
            .map(|ahead| self.input.get(b.after(ahead)))
            .collect()
    }
}
