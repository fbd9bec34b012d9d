//! Each block goes round the ring and collects the operands. Two spare blocks take turns, since a
//! sum that is being sent cannot change.

use super::vector::deliver;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "pass partial sums round the ring",
    restrictions: Restrictions::order(Order::Shuffled),
    cost: Cost { rounds: "p-1", bytes: "m(p-1)" },
    ..Entry::new("ring", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let input = Blocks::of_input(b, call);
    let (largest_bytes, spare_count) = (input.longest().bytes, b.size().saturating_sub(2).min(2));
    let spares: Vec<Span> = (0..spare_count).map(|_| b.scratch(largest_bytes)).collect();

    let mut so_far = input.get(b.before(1));
    for round in 1..b.size() {
        let own = input.get(b.before(round + 1));
        let is_last = round + 1 == b.size();
        let sum = if is_last { call.output } else { spares[(round - 1) % 2].part(0, own.bytes) };
        b.send(b.after(1), so_far);
        b.recv_reduce(b.before(1), own, sum);
        b.wait();
        so_far = sum;
    }
    deliver(b, so_far, call.output);
}
