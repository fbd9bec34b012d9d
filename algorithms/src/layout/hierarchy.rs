//! Nested domains as a tree of leaders.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;

use super::{Cuts, Tour};
use crate::{Level, Rank};

/// Domains within domains, down to single ranks. A domain's leader is its lowest rank.
///
/// A tour keeps the ranks of every domain together, and takes the domains inside an enclosing one
/// in the order of their leaders. So a level is a way to cut the tour, and a leader comes first.
pub(crate) struct Hierarchy {
    /// Outermost first. The first is the whole communicator, and the last the single ranks.
    tiers: Vec<Tier>,
    tour: Arc<Tour>,
}

/// The leaders of the domains inside one enclosing domain, as one of them sees it.
#[derive(Clone, Copy)]
pub(crate) struct Team<'a> {
    /// This rank's index in the team.
    pub me: usize,
    /// The index of the member that leads the enclosing domain too.
    pub head: usize,
    /// Whether the members are on different nodes.
    pub spans_nodes: bool,
    head_rank: Rank,
    /// The domain of member 0 among `cuts`.
    first: usize,
    size: usize,
    cuts: &'a Cuts,
    tour: &'a Tour,
}

/// The domains of one level.
struct Tier {
    level: Option<Level>,
    cuts: Cuts,
}

/// Each rank's domain at one level. Domains are numbered in the order of their leaders.
pub(super) type Domains = (Level, Vec<u32>);

/// The domains that labels stand for. `levels` is sorted, outermost first.
pub(super) fn domains(levels: &[&(Level, Vec<u64>)]) -> Vec<Domains> {
    let mut all: Vec<Domains> = Vec::new();
    for (level, labels) in levels {
        let mut numbers = FxHashMap::default();
        let domain_of = labels.iter().enumerate().map(|(rank, label)| {
            let outer = all.last().map_or(0, |(_, enclosing)| enclosing[rank]);
            let next = numbers.len() as u32;
            *numbers.entry((outer, label)).or_insert(next)
        });
        all.push((*level, domain_of.collect()));
    }
    all
}

/// The tour of some levels, outermost first.
pub(super) fn tour(levels: &[Domains]) -> Vec<u32> {
    let mut tour: Vec<u32> = (0..levels[0].1.len() as u32).collect();
    for (_, domain_of) in levels.iter().rev() {
        tour.sort_by_key(|&rank| domain_of[rank as usize]);
    }
    tour
}

impl Hierarchy {
    /// `tour` is the [`tour`] of `levels`.
    pub(super) fn new(levels: &[Domains], tour: Arc<Tour>) -> Self {
        let ranks: Vec<Rank> = (0..tour.size()).map(|stop| tour.rank_at(stop)).collect();
        let cuts = levels.iter().map(|(level, domain_of)| {
            let is_first = |&stop: &usize| domain_of[ranks[stop - 1]] != domain_of[ranks[stop]];
            let starts = [0].into_iter().chain((1..ranks.len()).filter(is_first));
            (*level, Cuts::new(starts.map(|stop| stop as u32).collect(), ranks.len()))
        });
        Self::of_cuts(cuts, tour)
    }

    /// The hierarchy of the ranks that lie `stride` apart from `start` on, as many as `tour` has.
    /// Both this one and `tour` must be in rank order.
    pub(super) fn strided(&self, start: Rank, stride: usize, tour: Arc<Tour>) -> Self {
        let size = tour.size();
        let cuts = self.levels().map(|(level, cuts)| (level, cuts.strided(start, stride, size)));
        Self::of_cuts(cuts, tour)
    }

    /// Labels that put `ranks` in the domains that they have here.
    pub(super) fn labels(&self, ranks: &[Rank]) -> Vec<(Level, Vec<u64>)> {
        let stops: Vec<usize> = ranks.iter().map(|&rank| self.tour.stop_of(rank)).collect();
        let labels = |cuts: &Cuts| stops.iter().map(|&stop| cuts.domain_at(stop) as u64).collect();
        self.levels().map(|(level, cuts)| (level, labels(cuts))).collect()
    }

    /// For each tier that divides anything, outermost first, the team that `rank` works in, if
    /// any. The list is equally long on every rank. `root` leads every domain that it is in.
    pub fn teams(&self, rank: Rank, root: Rank) -> Vec<Option<Team<'_>>> {
        let (tour, [stop, root_stop]) = (&*self.tour, [rank, root].map(|it| self.tour.stop_of(it)));
        let teams = self.dividing().map(|(outer, Tier { level, cuts })| {
            let enclosing = outer.stops(outer.domain_at(stop));
            let first = cuts.domain_at(enclosing.start);
            let member = |stop| cuts.domain_at(stop) - first;
            let (head, head_rank) = match enclosing.contains(&root_stop) {
                true => (member(root_stop), root),
                false => (0, tour.rank_at(enclosing.start)),
            };
            let (me, size) = (member(stop), member(enclosing.end - 1) + 1);
            let spans_nodes = level.is_some_and(|level| level <= Level::Node);
            let team = Team { me, head, spans_nodes, head_rank, first, size, cuts, tour };
            (size > 1 && team.rank(me) == rank).then_some(team)
        });
        teams.collect()
    }

    /// The innermost domain of `rank`, by its place in the tour, and the index of `rank` there.
    #[inline]
    pub fn place(&self, rank: Rank) -> (usize, usize) {
        let (stop, cuts) = (self.tour.stop_of(rank), self.innermost());
        let domain = cuts.domain_at(stop);
        (domain, stop - cuts.start(domain))
    }

    /// An order of the ranks that enters every domain once.
    pub fn tour(&self) -> &Tour {
        &self.tour
    }

    /// Where in the tour the domain of a team's `member` starts; past the last, where they end.
    pub fn first_stop(&self, team: &Team, member: usize) -> usize {
        team.cuts.start(team.first + member.min(team.size))
    }

    /// The part of the tour that the domain of a team's `member` takes up.
    pub fn stops_of(&self, team: &Team, member: usize) -> Range<usize> {
        self.first_stop(team, member)..self.first_stop(team, member + 1)
    }

    /// Whether every domain holds consecutive ranks.
    pub fn is_consecutive(&self) -> bool {
        self.tour.is_in_order()
    }

    pub fn dividing_levels(&self) -> Vec<Level> {
        self.dividing().filter_map(|(_, tier)| tier.level).collect()
    }

    /// The domains of the innermost level.
    #[inline]
    pub(super) fn innermost(&self) -> &Cuts {
        &self.tiers[self.tiers.len() - 2].cuts
    }

    /// The domains of `level`, if it has that one.
    pub(super) fn cuts_of(&self, level: Level) -> Option<&Cuts> {
        self.levels().find_map(|(each, cuts)| (each == level).then_some(cuts))
    }

    fn of_cuts(levels: impl Iterator<Item = (Level, Cuts)>, tour: Arc<Tour>) -> Self {
        let unnamed = |width| [Tier { level: None, cuts: Cuts::every(width, tour.size()) }];
        let named = levels.map(|(level, cuts)| Tier { level: Some(level), cuts });
        let tiers = unnamed(tour.size()).into_iter().chain(named).chain(unnamed(1)).collect();
        Self { tiers, tour }
    }

    fn levels(&self) -> impl Iterator<Item = (Level, &Cuts)> {
        self.tiers.iter().filter_map(|tier| Some((tier.level?, &tier.cuts)))
    }

    /// The tiers that divide some enclosing domain, each after the enclosing ones.
    fn dividing(&self) -> impl Iterator<Item = (&Cuts, &Tier)> {
        let pairs = self.tiers.windows(2).map(|pair| (&pair[0].cuts, &pair[1]));
        pairs.filter(|(outer, tier)| tier.cuts.count() > outer.count())
    }
}

impl Team<'_> {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn rank(&self, member: usize) -> Rank {
        debug_assert!(member < self.size);
        let leader = || self.tour.rank_at(self.cuts.start(self.first + member));
        if member == self.head { self.head_rank } else { leader() }
    }
}
