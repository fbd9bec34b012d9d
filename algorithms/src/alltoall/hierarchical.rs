//! Blocks climb from leader to leader as far as the smallest domain that holds both their ends,
//! cross it, and descend. Two domains that lie side by side exchange one message each way.
//!
//! Where sizes vary, only a block's two nodes know its size, so groups of nodes play no part.

use super::depot::{Depot, Round, between};
use crate::Rank;
use crate::layout::{Hierarchy, Team};
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "bundle blocks level by level, exchange at each, and hand them back down",
    cost: Cost { rounds: "3", bytes: "m((2c-1)(p-c) + c - 1)" },
    hoards: true,
    ..Entry::new("hierarchical", build)
};

/// A team, with the ranks that each member speaks for and those that none does.
struct Circle<'a> {
    team: Team<'a>,
    domains: Vec<&'a [Rank]>,
    outside: Vec<Rank>,
}

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let inner = b.layout().every_level();
    let outer = if call.send.is_empty() { inner } else { b.layout().nodes_only() };
    let circles: Vec<Circle> = circles(b, outer, true).chain(circles(b, inner, false)).collect();
    let mut depot = Depot::new(b, call);
    circles.iter().rev().for_each(|circle| depot.exchange(b, circle.outwards()));
    circles.iter().for_each(|circle| depot.exchange(b, circle.inwards()));
    depot.close(b);
}

/// This rank's circles between nodes, or those inside its node; outermost first.
fn circles<'a>(
    b: &Builder,
    hierarchy: &'a Hierarchy,
    spans_nodes: bool,
) -> impl Iterator<Item = Circle<'a>> {
    let tour = hierarchy.tour().ranks();
    let teams = hierarchy.teams(b.rank(), 0).into_iter().flatten();
    teams.filter(move |team| team.spans_nodes == spans_nodes).map(move |team| {
        let stops = |member| hierarchy.stops_of(&team, member);
        let outside = [&tour[..stops(0).start], &tour[stops(team.size() - 1).end..]].concat();
        Circle {
            team,
            domains: (0..team.size()).map(|member| &tour[stops(member)]).collect(),
            outside,
        }
    })
}

impl Circle<'_> {
    /// Members swap the blocks between their domains, and the head collects those that leave.
    fn outwards(&self) -> Round {
        let (mut round, own) = (Round::default(), self.domains[self.team.me]);
        for (peer, theirs) in self.others() {
            round.send(peer, between(own, theirs));
            round.recv(peer, between(theirs, own));
            if self.team.me == 0 {
                round.recv(peer, between(theirs, &self.outside));
            } else if peer == self.team.rank(0) {
                round.send(peer, between(own, &self.outside));
            }
        }
        round
    }

    /// The head hands out the blocks that came from outside.
    fn inwards(&self) -> Round {
        let mut round = Round::default();
        if self.team.me == 0 {
            self.others()
                .for_each(|(peer, theirs)| round.send(peer, between(&self.outside, theirs)));
        } else {
            round.recv(self.team.rank(0), between(&self.outside, self.domains[self.team.me]));
        }
        round
    }

    fn others(&self) -> impl Iterator<Item = (Rank, &[Rank])> {
        let others = (0..self.team.size()).filter(|&member| member != self.team.me);
        others.map(|member| (self.team.rank(member), self.domains[member]))
    }
}
