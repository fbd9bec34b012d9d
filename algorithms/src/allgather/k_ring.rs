//! The k-ring of Wilkins et al. (2023): small rings of k consecutive ranks, joined in a large one.
//!
//! Only one round in k leaves a group. Ranks past a multiple of k fold in.

use super::board::Board;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "k-1 steps round a group for each step to the next group",
    parameters: &[Parameter::count("group", 4, "how many consecutive ranks form an inner ring")],
    cost: Cost { rounds: "p-1", bytes: "m(p-1)" },
    races: &["group=2", "", "group=8"],
    ..Entry::new("k_ring", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let group = arguments.number("group").min(b.size());
    Board::play_among(b, call, b.size() / group * group, |b, board| {
        let (me, seat) = (b.rank(), b.rank() % group);
        let behind = |member: usize, seats: usize| member - seat + (seat + group - seats) % group;
        let (inner, outer) =
            ([behind(me, group - 1), behind(me, 1)], [b.after(group), b.before(group)]);
        for distance in (0..b.size()).step_by(group) {
            let origin = b.before(distance);
            if distance > 0 {
                board.round(b, [board.pass(outer, b.before(distance - group), origin)]);
            }
            for hops in 1..group {
                board.round(b, [board.pass(inner, behind(origin, hops - 1), behind(origin, hops))]);
            }
        }
    });
}
