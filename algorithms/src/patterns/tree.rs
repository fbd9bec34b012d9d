//! Trees, as one member sees them. This is rank arithmetic only; see `flow` for the messages.

use std::ops::Range;

use super::swing_cube::NEGATIVE_DIGITS;
use crate::builder::Builder;
use crate::layout::Team;

/// A member's neighbours in a tree.
///
/// A tree is *in order* if every subtree covers consecutive members, and adding the children one
/// by one keeps it so. Reducing along such a tree keeps rank order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub parent: Option<usize>,
    /// The children, in batches that are served together; the smallest subtrees come first.
    pub batches: Vec<Vec<usize>>,
}

impl Tree {
    /// The k-nomial tree, in order for any root: aligned groups of `radix`, `radix`², ... members
    /// each gather at their first, except that the root stands in for the first of its groups.
    pub fn knomial(b: &Builder, root: usize, radix: usize) -> Self {
        let (me, size) = (b.rank(), b.size());
        let head = |group: Range<usize>| if group.contains(&root) { root } else { group.start };
        let mut batches = Vec::new();
        for width in powers(radix, size) {
            let first = me - me % (width * radix);
            let end = size.min(first + width * radix);
            if head(first..end) != me {
                return Self { parent: Some(head(first..end)), batches };
            }
            let own = me - me % width;
            let left = (first..own).step_by(width).rev();
            batches.push(left.chain((own + width..end).step_by(width)).collect());
        }
        Self { parent: None, batches }
    }

    /// Every member is a child of the root. In order.
    pub fn star(b: &Builder, root: usize) -> Self {
        Self::knomial(b, root, b.size().max(2))
    }

    /// Two chains that meet at the root, one from each end. In order.
    pub fn line(b: &Builder, root: usize) -> Self {
        let me = b.rank();
        let left = me.checked_sub(1).filter(|_| me <= root);
        let right = Some(me + 1).filter(|&next| me >= root && next < b.size());
        let parent = (me != root).then(|| if me < root { me + 1 } else { me - 1 });
        Self::new(parent, left.into_iter().chain(right))
    }

    /// The binary search tree of the members. In order.
    pub fn in_order_binary(b: &Builder, root: usize) -> Self {
        let me = b.rank();
        let middle = |range: &Range<usize>| range.start.midpoint(range.end);
        let (mut parent, mut top, mut range) = (None, root, 0..b.size());
        while top != me {
            range = if me < top { range.start..top } else { top + 1..range.end };
            parent = Some(top);
            top = middle(&range);
        }
        let sides = [range.start..me, me + 1..range.end];
        Self::new(parent, sides.iter().filter(|side| !side.is_empty()).map(middle))
    }

    /// `count` chains that hang from the root, each of members that follow one another.
    pub fn chains(b: &Builder, root: usize, count: usize) -> Self {
        let (me, size) = (b.before(root), b.size());
        let length = (size - 1).div_ceil(count).max(1);
        let tree = match me {
            0 => Self::new(None, (1..size).step_by(length)),
            _ => Self::new(
                Some(if (me - 1) % length == 0 { 0 } else { me - 1 }),
                Some(me + 1).filter(|&next| me % length != 0 && next < size),
            ),
        };
        tree.renamed(|member| (member + root) % size)
    }

    /// The complete tree in which members have `radix` children, numbered level by level.
    pub fn kary(b: &Builder, root: usize, radix: usize) -> Self {
        let (me, size) = (b.before(root), b.size());
        let children = me * radix + 1..size.min((me + 1) * radix + 1);
        let tree = Self::new(me.checked_sub(1).map(|before| before / radix), children);
        tree.renamed(|member| (member + root) % size)
    }

    /// The Bine tree of a power of two of members: a binomial tree over their distances from the
    /// root in base -2, where an edge flips all of the lowest digits.
    pub fn bine(b: &Builder, root: usize) -> Self {
        let digits = b.size().ilog2();
        let negative_digits = NEGATIVE_DIGITS % b.size();
        let code = ((b.before(root) + negative_digits) % b.size()) ^ negative_digits;
        let flipped = |lowest: u32| {
            let code = code ^ ((1 << lowest) - 1);
            (root + (code ^ negative_digits) + b.size() - negative_digits) % b.size()
        };
        let alike =
            if code == 0 { digits + 1 } else { code.trailing_zeros().max(code.trailing_ones()) };
        let batches = (1..alike).map(|lowest| vec![flipped(lowest)]).collect();
        Self { parent: (code != 0).then(|| flipped(alike)), batches }
    }

    /// Member 0 above a complete binary tree of the others.
    pub fn hanging_binary(b: &Builder) -> Self {
        let me = b.rank();
        Self::new((me > 0).then_some(me / 2), (2 * me).max(1)..b.size().min(2 * me + 2))
    }

    /// One of two binary trees under the root, such that no member has children in both.
    pub fn twin(b: &Builder, root: usize, second: bool) -> Self {
        let (me, size) = (b.before(root), b.size());
        // The others are numbered from 1, where odd numbers are leaves. In the second tree the
        // numbers are shifted by one, which makes the even members odd.
        let others = size - 1;
        let shift = usize::from(second);
        let member = |number: usize| (root + (number - 1 + shift) % others + 1) % size;
        let top = (others > 0).then(|| 1 << others.ilog2());
        if me == 0 {
            return Self::new(None, top.map(member));
        }
        let number = (me - 1 + others - shift) % others + 1;
        let bit = 1 << number.trailing_zeros();
        let above = (number - bit) | (2 * bit);
        let parent = match Some(number) == top {
            true => root,
            false => member(if above <= others { above } else { number - bit }),
        };
        let left = (bit > 1).then(|| number - bit / 2);
        let right = powers(2, bit).map(|step| number + step).filter(|&n| n <= others).last();
        Self::new(Some(parent), left.into_iter().chain(right).map(member))
    }

    /// One tree over all levels of the layout: `between_nodes` joins the nodes' leaders, and
    /// k-nomial trees join those inside a node. In order if its parts are and the domains are.
    pub fn layered(
        b: &mut Builder,
        root: usize,
        radix: usize,
        between_nodes: fn(&Builder, usize) -> Self,
    ) -> Self {
        let mut tree = Self::default();
        for team in b.layout().every_level().teams(b.rank(), root).iter().rev().flatten() {
            let layer = Self::in_team(b, team, |b| match team.spans_nodes {
                true => between_nodes(b, team.head),
                false => Self::knomial(b, team.head, radix),
            });
            tree.parent = layer.parent;
            tree.batches.extend(layer.batches);
        }
        tree
    }

    /// The tree that `shape` gives a subgroup (see [`Builder::within`]), in the present group.
    pub fn among(
        b: &mut Builder,
        size: usize,
        me: usize,
        member: impl Fn(usize) -> usize,
        shape: impl FnOnce(&Builder) -> Self,
    ) -> Self {
        b.within(size, me, &member, |b| shape(b)).renamed(&member)
    }

    pub fn in_team(b: &mut Builder, team: &Team, shape: impl FnOnce(&Builder) -> Self) -> Self {
        Self::among(b, team.size(), team.me, |member| team.rank(member), shape)
    }

    fn new(parent: Option<usize>, children: impl IntoIterator<Item = usize>) -> Self {
        Self { parent, batches: vec![children.into_iter().collect()] }
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.batches.iter().flatten().copied()
    }

    pub fn is_leaf(&self) -> bool {
        self.children().next().is_none()
    }

    /// The same tree with other numbers for its members.
    fn renamed(mut self, name: impl Fn(usize) -> usize) -> Self {
        let members = self.parent.iter_mut().chain(self.batches.iter_mut().flatten());
        members.for_each(|member| *member = name(*member));
        self
    }
}

/// The members at and below `top` in the binomial tree of `size` members whose root is 0.
pub(crate) fn binomial_subtree(top: usize, size: usize) -> Range<usize> {
    top..if top == 0 { size } else { size.min(top + (1 << top.trailing_zeros())) }
}

/// 1, `radix`, `radix`², ... below `limit`.
pub(crate) fn powers(radix: usize, limit: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1usize), move |power| power.checked_mul(radix))
        .take_while(move |&power| power < limit)
}
