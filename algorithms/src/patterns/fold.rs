//! Folding any number of members down to a power of the radix.

use std::ops::Range;

use super::{Delivery, Tree};
use crate::builder::Builder;
use crate::call::Call;
use crate::schedule::Span;

/// Groups of consecutive members, so that rank order is kept. One of each group remains to act
/// for it: the root in its own group, and elsewhere the first.
pub(crate) struct Fold {
    groups: Groups,
    root: usize,
    star: Tree,
}

/// `count` groups of `members`, of which the first `larger` have one more.
#[derive(Clone, Copy)]
struct Groups {
    count: usize,
    members: usize,
    larger: usize,
}

impl Fold {
    pub fn new(b: &mut Builder, radix: usize, root: usize) -> Self {
        let count = radix.pow(b.size().ilog(radix));
        let groups = Groups { count, members: b.size() / count, larger: b.size() % count };
        let own = groups.of(b.rank());
        let (first, end) = (groups.first(own), groups.first(own + 1));
        let head = groups.head(own, root) - first;
        let star =
            Tree::among(b, end - first, b.rank() - first, |i| first + i, |b| Tree::star(b, head));
        Self { groups, root, star }
    }

    /// How many members remain.
    pub fn size(&self) -> usize {
        self.groups.count
    }

    /// The root's index among them.
    pub fn root(&self) -> usize {
        self.groups.of(self.root)
    }

    /// The index of the group that `member` is in.
    pub fn group_of(&self, member: usize) -> usize {
        self.groups.of(member)
    }

    /// The members of a group.
    pub fn members(&self, group: usize) -> Range<usize> {
        self.groups.first(group)..self.groups.first(group + 1)
    }

    /// Whether this member is among them.
    pub fn remains(&self) -> bool {
        self.star.parent.is_none()
    }

    /// Whether this member acts for others too.
    pub fn absorbs(&self) -> bool {
        !self.star.is_leaf()
    }

    /// The tree that joins this member's group to the one that remains.
    pub fn star(&self) -> &Tree {
        &self.star
    }

    /// Reduces each group's inputs. Returns where the result is: `work`, or still `input`.
    pub fn reduce(&self, b: &mut Builder, input: Span, work: Span) -> Span {
        let sum = if self.absorbs() { work } else { input };
        self.star.reduce(b, Call::new(input, sum, self.root), 0);
        sum
    }

    /// Runs `body` among the members that remain.
    pub fn within(&self, b: &mut Builder, body: impl FnOnce(&mut Builder)) {
        if self.remains() {
            let me = self.groups.of(b.rank());
            b.within(self.size(), me, |group| self.groups.head(group, self.root), body);
        }
    }

    /// Hands `data` to the members that were folded away.
    pub fn unfold(&self, b: &mut Builder, data: Span) {
        self.star.bcast(b, data, 0, Delivery::Separate);
    }
}

impl Groups {
    fn first(self, group: usize) -> usize {
        group * self.members + group.min(self.larger)
    }

    fn of(self, member: usize) -> usize {
        match member < self.first(self.larger) {
            true => member / (self.members + 1),
            false => (member - self.larger) / self.members,
        }
    }

    fn head(self, group: usize, root: usize) -> usize {
        if self.of(root) == group { root } else { self.first(group) }
    }
}
