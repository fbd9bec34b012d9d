//! Trees that carry a block for each member, towards the root or away from it.

use std::ops::Range;

use super::swing_cube::NEGATIVE_DIGITS;
use super::{Blocks, Bundle, Line, Row, Shares, Tree, powers};
use crate::builder::Builder;
use crate::call::Call;
use crate::layout::{Hierarchy, Team};
use crate::schedule::Span;

/// A member's part of a tree in which every subtree covers consecutive positions of a line.
pub(crate) struct Fan<'a> {
    pub line: Line<'a>,
    position: usize,
    /// The positions of this member's subtree.
    covered: Range<usize>,
    parent: Option<usize>,
    /// The children and their subtrees, in batches; the smallest subtrees come first.
    batches: Vec<Vec<(usize, Range<usize>)>>,
}

impl<'a> Fan<'a> {
    /// The k-nomial tree in rank order, so that no root has to rotate its blocks.
    pub fn knomial(b: &Builder, root: usize, radix: usize) -> Self {
        let mut fan = Self::leaf((Line::in_order(b), b.rank()));
        fan.graft(b, root, radix, |member| member, |member| member);
        fan
    }

    /// The Bine tree. Along a line that puts the root about two thirds or one third of the way,
    /// it halves aligned groups, and the head of one half serves its mirror image in the other.
    pub fn bine(b: &Builder, root: usize) -> Self {
        let size = b.size();
        let mut head = (NEGATIVE_DIGITS % size.next_power_of_two()).min(size - 1);
        let first = (root + size - head) % size;
        let (line, position) = (Line::Rotated { first, size }, b.before(first));
        let mut fan = Self { covered: 0..size, ..Self::leaf((line, position)) };
        for width in powers(2, size).collect::<Vec<_>>().into_iter().rev() {
            let start = (head ^ width) / width * width;
            let half = start..size.min(start + width);
            let mirror = (head ^ (2 * width - 1)).min(size - 1);
            if half.contains(&position) {
                (fan.parent, fan.covered) = (Some(line.member(head)), half);
                head = mirror;
            } else if head == position && !half.is_empty() {
                fan.batches.insert(0, vec![(line.member(mirror), half)]);
            }
        }
        fan
    }

    /// The members at `positions` as children of the first of them.
    pub fn star(line: Line<'a>, position: usize, positions: Range<usize>) -> Self {
        let leaf = Self::leaf((line, position));
        if position != positions.start {
            return Self { parent: Some(line.member(positions.start)), ..leaf };
        }
        let children = positions.clone().skip(1).map(|at| (line.member(at), at..at + 1));
        Self { batches: vec![children.collect()], covered: positions, ..leaf }
    }

    /// A k-nomial tree in each of `teams`, which are listed outermost first. It has `radix`
    /// between nodes and `node_radix` inside them.
    pub fn of_teams(
        b: &mut Builder,
        hierarchy: &'a Hierarchy,
        teams: &[Option<Team>],
        [radix, node_radix]: [usize; 2],
    ) -> Self {
        let mut fan = Self::leaf(Line::tour(b, hierarchy));
        for team in teams.iter().rev().flatten() {
            let radix = team.size().min(if team.spans_nodes { radix } else { node_radix });
            let start = |member| hierarchy.first_stop(team, member);
            b.within_team(team, |b| fan.graft(b, team.head, radix, |at| team.rank(at), start));
        }
        fan
    }

    /// One tree over all levels of the layout, with a k-nomial tree at each.
    pub fn layered(
        b: &mut Builder,
        hierarchy: &'a Hierarchy,
        root: usize,
        radices: [usize; 2],
    ) -> Self {
        Self::of_teams(b, hierarchy, &hierarchy.teams(b.rank(), root), radices)
    }

    /// A tree over the levels inside each node, whose leader is a child of the root: no rank
    /// relays blocks from another node, whose sizes it could not know.
    pub fn nodes_at_root(
        b: &mut Builder,
        hierarchy: &'a Hierarchy,
        root: usize,
        radix: usize,
    ) -> Self {
        let mut teams = hierarchy.teams(b.rank(), root);
        teams.retain(|team| team.is_some_and(|team| !team.spans_nodes));
        let mut fan = Self::of_teams(b, hierarchy, &teams, [radix; 2]);
        if b.rank() == root {
            let layout = b.layout();
            let remote = (0..layout.shape().nodes).filter(|&node| node != layout.node_of(root));
            let leaders = remote.map(|node| layout.node_ranks(node)).map(|ranks| {
                let start = hierarchy.tour().stop_of(ranks[0]);
                (ranks[0], start..start + ranks.len())
            });
            let last = fan.batches.pop().unwrap_or_default();
            fan.batches.push(leaders.chain(last).collect());
        } else {
            fan.parent.get_or_insert(root);
        }
        fan
    }

    /// Up to `leaders` children of the root on each other node, each with a share of its ranks.
    /// The ranks on the root's own node are all its children.
    pub fn lanes(b: &Builder<'a>, root: usize, leaders: usize) -> Self {
        let layout = b.layout();
        let (line, position) = Line::tour(b, layout.nodes_only());
        let shares_of = |node: usize| {
            let ranks = layout.node_ranks(node);
            let count = if node == layout.node_of(root) { ranks.len() } else { leaders };
            let (shares, start) =
                (Shares::new(ranks.len(), count), layout.nodes_only().tour().stop_of(ranks[0]));
            (0..shares.count)
                .map(move |lane| start + shares.start(lane)..start + shares.start(lane + 1))
        };
        if b.rank() == root {
            let shares = (0..layout.shape().nodes).flat_map(shares_of);
            let children = shares.map(|share| (line.member(share.start), share));
            let batch = children.filter(|&(child, _)| child != root).collect();
            return Self { batches: vec![batch], ..Self::leaf((line, position)) };
        }
        let share = shares_of(layout.node_of(b.rank())).find(|share| share.contains(&position));
        let mut fan = Self::star(line, position, share.expect("the shares cover the node"));
        fan.parent.get_or_insert(root);
        fan
    }

    /// Brings every block to the root.
    pub fn gather(&self, b: &mut Builder, call: Call) {
        match self.parent {
            None => {
                let blocks = Blocks::of_output(b, call);
                let place = |positions| Bundle::along(blocks, self.line, positions);
                self.take_in(b, call.input, blocks.get(b.rank()), place);
            }
            Some(parent) if self.is_leaf() => b.send(parent, call.input),
            Some(_) => {
                let row = Row::relayed(b, call, call.input, self.line, self.covered.clone());
                self.gather_in(b, call.input, &row);
            }
        }
    }

    /// Gathers in `row`, and returns where this member's subtree has its blocks.
    pub fn gather_in(&self, b: &mut Builder, own: Span, row: &Row) -> Span {
        let mut gathered = own;
        if !self.is_leaf() {
            self.take_in(b, own, self.own_part(row), |positions| row.part(positions).into());
            gathered = row.part(self.covered.clone());
        }
        if let Some(parent) = self.parent {
            b.send(parent, gathered);
            b.wait();
        }
        gathered
    }

    /// Hands the root's blocks out.
    pub fn scatter(&self, b: &mut Builder, call: Call) {
        match self.parent {
            None => {
                let blocks = Blocks::of_input(b, call);
                self.hand_out(b, |positions| Bundle::along(blocks, self.line, positions));
                b.copy(blocks.get(b.rank()), call.output);
            }
            Some(parent) if self.is_leaf() => b.recv(parent, call.output),
            Some(parent) => {
                let row = Row::relayed(b, call, call.output, self.line, self.covered.clone());
                b.recv(parent, row.whole);
                self.hand_out(b, |positions| row.part(positions).into());
                b.copy(self.own_part(&row), call.output);
            }
        }
    }

    fn leaf((line, position): (Line<'a>, usize)) -> Self {
        Self { line, position, covered: position..position + 1, parent: None, batches: Vec::new() }
    }

    /// Continues upwards with a k-nomial tree of `b`'s members, each of which has a `name` in
    /// this tree, and covers the positions from its `start` to the next member's.
    fn graft(
        &mut self,
        b: &Builder,
        head: usize,
        radix: usize,
        name: impl Fn(usize) -> usize,
        start: impl Fn(usize) -> usize,
    ) {
        let tree = Tree::knomial(b, head, radix);
        for (batch, width) in tree.batches.iter().zip(powers(radix, b.size())) {
            let group = |first: usize, width| start(first)..start(b.size().min(first + width));
            self.covered = group(b.rank() - b.rank() % (width * radix), width * radix);
            self.batches.push(batch.iter().map(|&at| (name(at), group(at, width))).collect());
        }
        self.parent = tree.parent.map(name);
    }

    fn is_leaf(&self) -> bool {
        self.batches.iter().all(Vec::is_empty)
    }

    fn own_part(&self, row: &Row) -> Span {
        row.part(self.position..self.position + 1)
    }

    /// Receives from all children at once, and meanwhile copies the `own` block `home`.
    fn take_in(
        &self,
        b: &mut Builder,
        own: Span,
        home: Span,
        place: impl Fn(Range<usize>) -> Bundle,
    ) {
        let children = self.batches.iter().flatten().cloned();
        let arrivals: Vec<_> = children.map(|(child, at)| place(at).recv(b, child)).collect();
        b.copy(own, home);
        b.wait();
        arrivals.into_iter().for_each(|arrival| arrival.open(b));
    }

    /// Serves the largest subtrees first, and leaves the last batch in flight.
    fn hand_out(&self, b: &mut Builder, place: impl Fn(Range<usize>) -> Bundle) {
        for batch in self.batches.iter().rev().filter(|batch| !batch.is_empty()) {
            b.wait();
            batch.iter().cloned().for_each(|(child, at)| place(at).send(b, child));
        }
    }
}
