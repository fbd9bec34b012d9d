//! Recursive halving and a binomial gather. All ranks share the arithmetic.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "reduce-scatter by halving, then gather",
    restrictions: Restrictions::order(Order::Folded),
    parameters: &[Parameter::BLOCK_SEGMENT],
    cost: Cost { rounds: "2 n lg p", bytes: "2m(p-1)/p" },
    races: &["", "segment=32KiB", "segment=128KiB"],
    ..Entry::new("rabenseifner", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let fold = Fold::new(b, 2, call.root);
    b.for_block_segments(call, arguments.segment_bytes(), |b, call| {
        let work = if fold.remains() { call.workspace(b) } else { Span::EMPTY };
        let so_far = fold.reduce(b, call.input, work);
        fold.within(b, |b| {
            let butterfly = Butterfly::new(b);
            butterfly.reduce_scatter(b, so_far, work);
            butterfly.gather(b, work, fold.root());
        });
    });
}
