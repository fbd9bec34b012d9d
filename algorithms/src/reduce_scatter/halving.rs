//! What the halving algorithms share: folding the ranks, and narrowing down the vector.

use std::ops::Range;

use super::vector::{deliver, reduce_from_others};
use crate::prelude::*;

/// A rank's partial sums, for the blocks of ever fewer of a [`Fold`]'s groups.
pub(super) struct Halving<'a> {
    pub so_far: Span,
    /// Whether `so_far` may be overwritten.
    writable: bool,
    /// The groups whose blocks `so_far` holds.
    groups: Range<usize>,
    /// The output, if this rank's group has no other member.
    sole_output: Option<Span>,
    blocks: Blocks<'a>,
    fold: &'a Fold,
}

impl<'a> Halving<'a> {
    /// A whole reduce-scatter. `rounds` runs among a power of `radix` of ranks, and must leave each
    /// with the blocks of its own group.
    pub fn run(
        b: &mut Builder,
        call: Call,
        radix: usize,
        rounds: impl FnOnce(&mut Builder, &mut Halving),
    ) {
        let fold = Fold::new(b, radix, 0);
        let mut halving = Halving::new(b, call, &fold);
        if let Some(parent) = fold.star().parent {
            return b.recv(parent, call.output);
        }
        fold.within(b, |b| rounds(b, &mut halving));
        let members = fold.members(fold.group_of(b.rank()));
        let lengths = members.clone().map(|member| halving.blocks.get(member).bytes);
        let results: Vec<Span> = halving.so_far.split(lengths).collect();
        members.zip(&results).skip(1).for_each(|(member, &result)| b.send(member, result));
        deliver(b, results[0], call.output);
    }

    /// Reduces the vectors of each group at the rank that remains.
    pub fn new(b: &mut Builder, call: Call<'a>, fold: &'a Fold) -> Self {
        let work = if fold.absorbs() { b.scratch(call.input.bytes) } else { call.input };
        Self {
            so_far: if b.size() > fold.size() { fold.reduce(b, call.input, work) } else { work },
            writable: fold.absorbs(),
            groups: 0..fold.size(),
            sole_output: (!fold.absorbs()).then_some(call.output),
            blocks: Blocks::of_input(b, call),
            fold,
        }
    }

    /// Halves with partners whose `corner`s differ in bit 0, 1, ...; `group_at` is its inverse. The
    /// sums end at the corner that is their group with the bits reversed, and go home from there.
    pub fn neighbours_first(
        &mut self,
        b: &mut Builder,
        corner: impl Fn(usize) -> usize,
        group_at: impl Fn(usize) -> usize,
    ) {
        let (me, size) = (b.rank(), b.size());
        let reversed =
            |index: usize| index.reverse_bits().unbounded_shr(usize::BITS - size.ilog2());
        let owner = reversed(corner(me));
        b.within(size, corner(me), &group_at, |b| {
            for width in powers(2, size) {
                b.within_digit(width, 2, |b| self.narrow(b, owner == me && 2 * width == size));
            }
        });
        if owner != me {
            b.send(owner, self.so_far);
            let place = self.sole_output.unwrap_or_else(|| b.scratch(self.bytes(me..me + 1)));
            b.recv(group_at(reversed(me)), place);
            b.wait();
            self.so_far = place;
        }
    }

    /// A round in which every member of `b` takes one part of the groups that are left.
    pub fn narrow(&mut self, b: &mut Builder, is_last: bool) {
        let (first, each) = (self.groups.start, self.groups.len() / b.size());
        let share = |member: usize| first + member * each..first + (member + 1) * each;
        b.others().for_each(|member| b.send(member, self.part(share(member))));
        let keep = self.part(share(b.rank()));
        let sum = self.place_for(b, keep, is_last);
        b.reusing_scratch(|b| reduce_from_others(b, keep, sum));
        self.hold(sum);
        self.groups = share(b.rank());
    }

    /// A round that trades `give` for the operand that `peer` has for `keep`.
    pub fn swap(&mut self, b: &mut Builder, peer: usize, give: Span, keep: Span, is_last: bool) {
        let sum = self.place_for(b, keep, is_last);
        b.exchange_reduce(peer, give, keep, sum);
        self.hold(sum);
    }

    /// Goes on with sums that this rank has written.
    pub fn hold(&mut self, sums: Span) {
        (self.so_far, self.writable) = (sums, true);
    }

    /// The sums for some of the groups that are left.
    pub fn part(&self, groups: Range<usize>) -> Span {
        self.so_far.part(self.bytes(self.groups.start..groups.start), self.bytes(groups))
    }

    fn bytes(&self, groups: Range<usize>) -> usize {
        let first = |group| self.fold.members(group).start;
        self.blocks.range(first(groups.start)..first(groups.end)).bytes
    }

    fn place_for(&self, b: &mut Builder, keep: Span, is_last: bool) -> Span {
        match self.sole_output {
            Some(output) if is_last => output,
            _ if self.writable || !keep.meets(self.so_far) => keep,
            _ => b.scratch(keep.bytes),
        }
    }
}
