//! Nested domains as a tree of leaders.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Level, Rank};

/// Domains within domains, down to single ranks. A domain's leader is its lowest rank.
pub(crate) struct Hierarchy {
    /// Outermost first. The domains of the last tier are the ranks.
    tiers: Vec<Tier>,
    /// The ranks, arranged so that every domain's are together.
    tour: Vec<Rank>,
    /// Where each rank is in `tour`.
    stops: Vec<usize>,
    consecutive: bool,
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
    /// How many ranks the enclosing domain holds.
    covers: usize,
    leaders: &'a [Rank],
}

/// The domains of one level, numbered in the order of their leaders.
struct Tier {
    level: Option<Level>,
    domain_of: Vec<usize>,
    /// For each domain: the domain that encloses it, and its index there.
    places: Vec<(usize, usize)>,
    /// For each enclosing domain: the leaders of the domains inside it.
    leaders: Vec<Vec<Rank>>,
    /// For each enclosing domain: how many ranks it holds.
    covers: Vec<usize>,
}

impl Hierarchy {
    /// `levels` is sorted, outermost first.
    pub fn new(levels: &[(Level, Vec<u64>)]) -> Self {
        let size = levels[0].1.len();
        let own_labels: Vec<u64> = (0..size as u64).collect();
        let levels = levels.iter().map(|(level, labels)| (Some(*level), labels));
        let world = vec![0; size];
        let mut tiers: Vec<Tier> = Vec::new();
        for (level, labels) in levels.chain([(None, &own_labels)]) {
            tiers.push(Tier::new(level, tiers.last().map_or(&world, |t| &t.domain_of), labels));
        }

        let mut tour: Vec<Rank> = (0..size).collect();
        for tier in tiers.iter().rev() {
            tour.sort_by_key(|&rank| tier.domain_of[rank]);
        }
        let mut stops = vec![0; size];
        for (stop, &rank) in tour.iter().enumerate() {
            stops[rank] = stop;
        }
        Self { tiers, consecutive: tour.is_sorted(), tour, stops }
    }

    /// For each tier that divides anything, outermost first, the team that `rank` works in, if
    /// any. The list is equally long on every rank. `root` leads every domain that it is in.
    pub fn teams(&self, rank: Rank, root: Rank) -> Vec<Option<Team<'_>>> {
        self.tiers.iter().filter(|tier| tier.divides()).map(|tier| tier.team(rank, root)).collect()
    }

    /// The ranks of each innermost domain.
    pub fn innermost(&self) -> &[Vec<Rank>] {
        &self.ranks().leaders
    }

    /// The innermost domain of `rank`, and its index there.
    pub fn place(&self, rank: Rank) -> (usize, usize) {
        self.ranks().places[rank]
    }

    /// An order of the ranks that enters every domain once, and the index of `rank` in it.
    pub fn tour(&self, rank: Rank) -> (&[Rank], usize) {
        (&self.tour, self.stops[rank])
    }

    /// Where in the tour the domain of a team's `member` starts; past the last, where they end.
    pub fn first_stop(&self, team: &Team, member: usize) -> usize {
        let end = || self.stops[team.leaders[0]] + team.covers;
        team.leaders.get(member).map_or_else(end, |&leader| self.stops[leader])
    }

    /// The part of the tour that the domain of a team's `member` takes up.
    pub fn stops_of(&self, team: &Team, member: usize) -> Range<usize> {
        self.first_stop(team, member)..self.first_stop(team, member + 1)
    }

    /// Whether every domain holds consecutive ranks.
    pub fn is_consecutive(&self) -> bool {
        self.consecutive
    }

    /// Each rank's domain at `level`.
    pub fn domains(&self, level: Level) -> Option<&[usize]> {
        self.tiers.iter().find(|tier| tier.level == Some(level)).map(|tier| &tier.domain_of[..])
    }

    pub fn dividing_levels(&self) -> Vec<Level> {
        self.tiers.iter().filter(|tier| tier.divides()).filter_map(|tier| tier.level).collect()
    }

    fn ranks(&self) -> &Tier {
        &self.tiers[self.tiers.len() - 1]
    }
}

impl Team<'_> {
    pub fn size(&self) -> usize {
        self.leaders.len()
    }

    pub fn rank(&self, member: usize) -> Rank {
        if member == self.head { self.head_rank } else { self.leaders[member] }
    }
}

impl Tier {
    fn new(level: Option<Level>, enclosing: &[usize], labels: &[u64]) -> Self {
        let mut leaders = vec![Vec::new(); enclosing.iter().max().map_or(0, |last| last + 1)];
        let mut covers = vec![0; leaders.len()];
        enclosing.iter().for_each(|&outer| covers[outer] += 1);
        let mut places = Vec::new();
        let mut numbers = FxHashMap::default();
        let domain_of = enclosing.iter().zip(labels).enumerate().map(|(rank, (&outer, label))| {
            *numbers.entry((outer, label)).or_insert_with(|| {
                places.push((outer, leaders[outer].len()));
                leaders[outer].push(rank);
                places.len() - 1
            })
        });
        Self { level, domain_of: domain_of.collect(), places, leaders, covers }
    }

    fn divides(&self) -> bool {
        self.places.len() > self.leaders.len()
    }

    fn team(&self, rank: Rank, root: Rank) -> Option<Team<'_>> {
        let (outer, me) = self.places[self.domain_of[rank]];
        let (root_outer, root_index) = self.places[self.domain_of[root]];
        let leaders = &self.leaders[outer];
        let (head, head_rank) =
            if outer == root_outer { (root_index, root) } else { (0, leaders[0]) };
        let spans_nodes = self.level.is_some_and(|level| level <= Level::Node);
        let team = Team { me, head, spans_nodes, head_rank, covers: self.covers[outer], leaders };
        (team.size() > 1 && team.rank(me) == rank).then_some(team)
    }
}
