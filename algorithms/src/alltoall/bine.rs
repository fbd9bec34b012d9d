//! The Bine butterfly: in each round a rank swaps half of the blocks that it holds with its Swing
//! partner, who is nearer than Bruck's. Ranks beyond a power of two hand their blocks to a neighbour.

use super::transit::{Round, Transit};
use crate::Rank;
use crate::prelude::*;
use crate::relayed::{Relayed, between};

pub(super) const ENTRY: Entry = Entry {
    idea: "swap half the blocks with the ranks 1, -1, 3, -5, ... away",
    cost: Cost { rounds: "lg p", bytes: "m p/2 lg p" },
    extra_vectors: |ranks, _, _| 4 * powers(2, ranks).count(),
    ..Entry::new("bine", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let (me, fold) = (b.rank(), Fold::new(b, 2, 0));
    let cube = SwingCube { size: fold.size() };
    let everyone: Vec<Rank> = (0..b.size()).collect();
    let no_counts = Relayed::default();
    let mut transit = Transit::new(b, call, &no_counts);

    let [mut hand_in, mut hand_out] = [Round::default(), Round::default()];
    let others = |rank| everyone.iter().copied().filter(move |&other| other != rank);
    for child in fold.star().children() {
        hand_in.recv(child, others(child).map(|to| (child, to)));
        hand_out.send(child, others(child).map(|from| (from, child)));
    }
    if let Some(parent) = fold.star().parent {
        hand_in.send(parent, others(me).map(|to| (me, to)));
        hand_out.recv(parent, others(me).map(|from| (from, me)));
    }

    transit.exchange(b, hand_in);
    let own = cube.corner(fold.group_of(me));
    for bit in powers(2, cube.size).filter(|_| fold.remains()) {
        let ranks_at = |corner| fold.members(cube.member(corner));
        // A corner holds the blocks from those that share its high bits, and passes on those for
        // the ones that share its peer's low bits.
        let crossing = |from: usize| {
            let (first, to) = (from - from % bit, (from ^ bit) % (2 * bit));
            let sources: Vec<Rank> = (first..first + bit).flat_map(ranks_at).collect();
            let destinations: Vec<Rank> =
                (to..cube.size).step_by(2 * bit).flat_map(ranks_at).collect();
            between(&sources, &destinations).collect::<Vec<_>>()
        };
        let (mut round, peer) = (Round::default(), ranks_at(own ^ bit).start);
        round.send(peer, crossing(own));
        round.recv(peer, crossing(own ^ bit));
        transit.exchange(b, round);
    }
    transit.exchange(b, hand_out);
    transit.close(b);
}
