//! Blocks climb from leader to leader as far as the smallest domain that holds both their ends,
//! cross it, and descend. Two domains that lie side by side exchange one message each way.
//!
//! Where sizes vary, only a block's two nodes know its size, so groups of nodes play no part.

use super::transit::{Round, Transit};
use crate::layout::{Hierarchy, Team};
use crate::prelude::*;
use crate::relayed::{Relayed, between};
use crate::{Layout, Rank};

pub(crate) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "bundle blocks level by level, exchange at each, and hand them back down",
    cost: Cost { rounds: "3", bytes: "m((2c-1)(p-c) + c - 1)" },
    extra_vectors: |_, layout, _| 4 * layout.most_per_outer_domain(),
    short_only: true,
    relayed,
    ..Entry::new("hierarchical", build)
};

/// A team, with the ranks that each member speaks for and those that none does.
struct Circle<'a> {
    team: Team<'a>,
    domains: Vec<&'a [Rank]>,
    outside: Vec<Rank>,
}

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let inner = b.layout().every_level();
    let outer = if call.send.is_empty() { inner } else { b.layout().nodes_only() };
    let circles: Vec<Circle> = circles(b, outer, true).chain(circles(b, inner, false)).collect();
    let relayed = relayed(b.layout(), b.rank(), arguments);
    let mut transit = Transit::new(b, call, &relayed);
    circles.iter().rev().for_each(|circle| transit.exchange(b, circle.outwards()));
    circles.iter().for_each(|circle| transit.exchange(b, circle.inwards()));
    transit.close(b);
}

/// A rank relays for the largest domain that it leads inside its node.
fn relayed(layout: &Layout, rank: Rank, _: &Arguments) -> Relayed {
    let hierarchy = layout.every_level();
    let mut teams = hierarchy.teams(rank, 0).into_iter().flatten();
    let Some(team) = teams.find(|team| !team.spans_nodes && team.me == 0) else {
        return Relayed::default();
    };
    let stops = hierarchy.first_stop(&team, 0)..hierarchy.first_stop(&team, team.size());
    let everyone = [(); 2].map(|()| (0..layout.size()).collect());
    Relayed::new(rank, &hierarchy.tour().ranks()[stops], everyone)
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
