//! Folding any number of members down to a power of the radix.

use std::ops::Range;

use super::{Delivery, Shares, Tree};
use crate::builder::Builder;
use crate::call::Call;
use crate::schedule::Span;

/// Groups of consecutive members, so that rank order is kept. One of each group remains to act
/// for it: the root in its own group, and elsewhere the first.
pub(crate) struct Fold {
    groups: Shares,
    root: usize,
    star: Tree,
}

impl Fold {
    pub fn new(b: &mut Builder, radix: usize, root: usize) -> Self {
        let groups = Shares::new(b.size(), radix.pow(b.size().ilog(radix)));
        let own = groups.of(b.rank());
        let Range { start, end } = groups.members(own);
        let shape = |b: &Builder| Tree::star(b, head(groups, own, root) - start);
        let star = Tree::among(b, end - start, b.rank() - start, |index| start + index, shape);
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
        self.groups.members(group)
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
            b.within(self.size(), me, |group| head(self.groups, group, self.root), body);
        }
    }

    /// Hands `data` to the members that were folded away.
    pub fn unfold(&self, b: &mut Builder, data: Span) {
        self.star.bcast(b, data, 0, Delivery::Separate);
    }
}

/// The member that remains of a group.
fn head(groups: Shares, group: usize, root: usize) -> usize {
    if groups.of(root) == group { root } else { groups.start(group) }
}
