//! Recursive doubling: `ceil(lg p)` rounds for any number of ranks, bracketed canonically.
//!
//! The ranks form one group for each set bit of `p`, the largest first, and a group's *tail* is
//! all the ranks after it. A group doubles within itself, then adds its tail's sum, and then the
//! sum of each group before it. A tail finishes early, and in the rounds that it has to spare its
//! sum spreads through the group by doubling, so no rank sends more than two vectors in a round.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "exchange and reduce with the ranks 1, 2, 4, ... away",
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n lg p", bytes: "m lg p" },
    races: &["", "segment=32KiB"],
    ..Entry::new("recursive_doubling", build)
};

/// A power of two of consecutive ranks, followed by `tail` more.
#[derive(Clone, Copy)]
struct Group {
    first: usize,
    size: usize,
    tail: usize,
}

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    b.for_segments(b.segments(call.input, arguments.segment_bytes()), 0, |b, segment| {
        double(b, segment.of_call(call));
    });
}

fn double(b: &mut Builder, call: Call) {
    let (me, ranks) = (b.rank(), b.size());
    let own = Group::of_size(ranks, 1 << (me ^ ranks).ilog2());
    let earlier = powers(2, ranks).filter(|&size| size > own.size && ranks & size != 0);
    let earlier: Vec<_> = earlier.map(|size| Group::of_size(ranks, size)).collect();

    // Sums take turns between the output and a spare: a vector that is being sent cannot change.
    let mut to_come = own.size.ilog2() as usize + usize::from(own.tail > 0) + earlier.len();
    let spare = if to_come > 1 { b.scratch(call.output.bytes) } else { call.output };
    let mut latest = call.input;
    let mut next_sum = || {
        to_come -= 1;
        let sum = [call.output, spare][to_come % 2];
        (std::mem::replace(&mut latest, sum), sum)
    };

    let tail_sum = b.scratch(if own.tail > 0 { call.output.bytes } else { 0 });
    for distance in powers(2, own.size) {
        let (so_far, sum) = next_sum();
        own.spread(b, tail_sum, distance);
        b.exchange_reduce(me ^ distance, so_far, so_far, sum);
    }
    if own.tail > 0 {
        let (so_far, sum) = next_sum();
        own.spread(b, tail_sum, own.size);
        if me + own.size < ranks {
            b.send(me + own.size, so_far);
        }
        b.wait();
        b.reduce(so_far, tail_sum, sum);
    }
    for group in earlier {
        let (so_far, sum) = next_sum();
        let peer = me - group.size;
        if peer + group.tail < group.first + group.served() {
            b.send(peer + group.tail, so_far);
        }
        b.exchange_reduce(peer, so_far, so_far, sum);
    }
    b.copy(latest, call.output);
}

impl Group {
    fn of_size(ranks: usize, size: usize) -> Self {
        Self { first: ranks - ranks % (2 * size), size, tail: ranks % size }
    }

    /// How many of its ranks hear from the tail itself. That is in the round of this distance.
    fn served(self) -> usize {
        self.tail.next_power_of_two()
    }

    /// Starts the transfers after which the first `reach` ranks have the tail's sum.
    fn spread(self, b: &mut Builder, tail_sum: Span, reach: usize) {
        let index = b.rank() - self.first;
        if self.tail == 0 || reach < self.served() || index >= reach {
            return;
        }
        if reach == self.served() {
            b.recv(self.first + self.size + index % self.tail, tail_sum);
        } else if index < reach / 2 {
            b.send(b.rank() + reach / 2, tail_sum);
        } else {
            b.recv(b.rank() - reach / 2, tail_sum);
        }
    }
}
