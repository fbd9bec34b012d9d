//! Recursive halving that keeps rank order and needs no last exchange: neighbours go first, and each
//! round parts the blocks that are left into the odd and the even ones. The price is packing them.

use super::halving::Halving;
use super::vector::deliver;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "halve the vector into odd and even blocks, with neighbours first",
    restrictions: Restrictions::order(Order::Folded),
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("interleaved_halving", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let (me, size, fold) = (b.rank(), b.size(), Fold::new(b, 2, 0));
    let blocks = Blocks::of_input(b, call);
    let mut halving = Halving::new(b, call, &fold);
    fold.within(b, |b| {
        for width in powers(2, b.size()) {
            let (left, own) = (halving.so_far, b.rank() / width % 2);
            let indices = (b.rank() % width..size).step_by(width);
            let half = |b: &mut Builder, parity| match call.send {
                [] => {
                    let count = indices.len();
                    Bundle::spaced(
                        Blocks::among(b, left, count),
                        count,
                        parity,
                        (count - parity).div_ceil(2),
                        2,
                    )
                    .pack(b)
                }
                list => {
                    let pieces = left.split(indices.clone().map(|index| list[index].bytes));
                    Bundle::from_iter(pieces.skip(parity).step_by(2)).pack(b)
                }
            };
            let [give, keep] = [1 - own, own].map(|parity| half(b, parity));
            halving.swap(b, b.rank() ^ width, give, keep, size == 2 * width);
        }
    });

    // The rank that acts for group g now has the blocks g and g + the number of groups.
    let holder = fold.members(me % fold.size()).start;
    let mut result = None;
    if fold.remains() {
        let owners = (fold.group_of(me)..size).step_by(fold.size());
        let sums = halving.so_far.split(owners.clone().map(|owner| blocks.get(owner).bytes));
        for (owner, sum) in owners.zip(sums) {
            if owner == me { result = Some(sum) } else { b.send(owner, sum) }
        }
    }
    match result {
        Some(result) => deliver(b, result, call.output),
        None => b.recv(holder, call.output),
    }
}
