//! The k-ring: `k - 1` steps round a group of consecutive ranks, one step to the next group, and
//! so on. Where a group is a node, only every `k`-th round waits for the network.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "a ring that leaves a group of k ranks only in every k-th round",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::count(
        "group",
        4,
        "the most ranks in a group; the largest such divisor of the rank count is used",
    )],
    cost: Cost { rounds: "2(p-1)", bytes: "2m(p-1)/p" },
    races: &["", "group=2", "group=8"],
    ..Entry::new("k_ring", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (me, size) = (b.rank(), b.size());
    let k = (1..=arguments.number("group")).rfind(|&k| size.is_multiple_of(k)).unwrap_or(1);
    // Where a block that is here after `from` steps is after `to`, which may be fewer.
    let travel = |from: usize, to: usize| {
        let group = (me / k + size + to / k - from / k) % (size / k);
        let seat = (me + size + (to - to / k) - (from - from / k)) % k;
        group * k + seat
    };
    let output = Blocks::even(b, call.output);
    let input = output.of(call.input);

    let last = size - 1;
    let mut so_far = input.get(travel(0, last));
    for step in 1..size {
        let block = travel(step, last);
        b.send(travel(step - 1, step), so_far);
        b.recv_reduce(travel(step, step - 1), input.get(block), output.get(block));
        b.wait();
        so_far = output.get(block);
    }
    b.copy(so_far, output.get(me));
    for step in 1..size {
        b.send(travel(step - 1, step), output.get(travel(step - 1, 0)));
        b.recv(travel(step, step - 1), output.get(travel(step, 0)));
        b.wait();
    }
}
