//! The split binary tree: half the ranks get each half of the vector, and then they swap.
//!
//! If one rank is left without a partner, the root sends it the other half.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "pipeline each half down its own subtree, then swap halves",
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "≤ ceil(n/2) + lg p", bytes: "≤ 3m/2" },
    races: &["segment=32KiB"],
    ..Entry::new("split_binary", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let halves = Blocks::among(b, call.output, 2);
    b.rooted_at(call.root, |b| {
        // Odd ranks get half 0, and even ones half 1.
        let (me, size) = (b.rank(), b.size());
        b.parallel(2, |b, half| {
            if me == 0 || (me - 1) % 2 == half {
                let member = |index: usize| if index == 0 { 0 } else { 2 * index - 1 + half };
                b.within((size - half) / 2 + 1, me.div_ceil(2), member, |b| {
                    let tree = Tree::hanging_binary(b);
                    tree.bcast(b, halves.get(half), arguments.segment_bytes(), Delivery::Separate);
                });
            }
        });
        if me > 0 {
            let own = (me - 1) % 2;
            let partner = if own == 0 { b.after(1) } else { b.before(1) };
            if partner != 0 {
                b.send(partner, halves.get(own));
            }
            b.recv(partner, halves.get(1 - own));
        } else if size % 2 == 0 {
            b.send(size - 1, halves.get(1));
        }
    });
}
