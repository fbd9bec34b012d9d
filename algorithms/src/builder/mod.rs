//! The handle through which an algorithm writes one rank's schedule.
//!
//! It leaves out whatever has no effect (empty messages, copies of a span onto itself, waits with
//! nothing in flight), so algorithms need no special cases for small counts or `MPI_IN_PLACE`.

mod draft;
mod segments;
mod span;
mod strands;

use std::{cell::Cell, ops::Range};

use draft::Draft;
pub(crate) use segments::{Segment, Segments};

use crate::layout::Team;
use crate::schedule::{Buffer, LANES, Lane, Side, Span, Step, Strided};
use crate::{Layout, Rank, Schedule};

const CACHE_LINE_BYTES: usize = 64;

/// Writes the steps of one member of a group of ranks. Peers are indices into that group.
pub(crate) struct Builder<'a> {
    layout: &'a Layout,
    element_bytes: usize,
    size: usize,
    me: usize,
    /// From an index in the group to a rank of the communicator.
    rank_of: &'a dyn Fn(usize) -> Rank,
    /// Messages use the first; the rest are for strands forked from here.
    lanes: Range<usize>,
    /// Whether the steps being written make up a phase of several passes.
    repeating: bool,
    draft: &'a mut Draft,
    /// Where the scratch begins that nothing running at this point may be using.
    scratch_free: &'a Cell<usize>,
    /// The forked strands, the events, and the most scratch ever in use.
    schedule: &'a mut Schedule,
}

impl<'a> Builder<'a> {
    /// The schedule that `write` gives `rank`.
    pub fn build(
        layout: &Layout,
        rank: Rank,
        element_bytes: usize,
        write: impl FnOnce(&mut Builder),
    ) -> Schedule {
        let (mut draft, mut schedule) = (Draft::default(), Schedule::default());
        let mut b = Builder {
            layout,
            element_bytes: element_bytes.max(1),
            size: layout.size(),
            me: rank,
            rank_of: &|rank| rank,
            lanes: 0..LANES,
            repeating: false,
            draft: &mut draft,
            scratch_free: &Cell::new(0),
            schedule: &mut schedule,
        };
        write(&mut b);
        b.wait();
        draft.finish(schedule)
    }

    /// This rank's index in the group.
    pub fn rank(&self) -> usize {
        self.me
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The member that is `distance` (at most the size) further round the ring.
    pub fn after(&self, distance: usize) -> usize {
        (self.me + distance) % self.size
    }

    /// The member that is `distance` (at most the size) back round the ring.
    pub fn before(&self, distance: usize) -> usize {
        self.after(self.size - distance)
    }

    /// Every other member, starting with the next so that no one is everybody's first.
    pub fn others(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (self.me + 1..self.size).chain(0..self.me)
    }

    /// The side on which the operand of `peer` keeps rank order.
    pub fn side_of(&self, peer: usize) -> Side {
        if peer < self.me { Side::Left } else { Side::Right }
    }

    /// The communicator's layout, which knows nothing of the group.
    pub fn layout(&self) -> &'a Layout {
        self.layout
    }

    pub fn element_bytes(&self) -> usize {
        self.element_bytes
    }

    /// Runs `body` as member `me` of a subgroup, whose `member`s belong to the present group.
    pub fn within<R>(
        &mut self,
        size: usize,
        me: usize,
        member: impl Fn(usize) -> usize,
        body: impl FnOnce(&mut Builder) -> R,
    ) -> R {
        let outer = self.rank_of;
        body(&mut Builder { size, me, rank_of: &|index| outer(member(index)), ..self.reborrow() })
    }

    /// Runs `body` with the members renumbered round the ring so that `root` is 0.
    pub fn rooted_at<R>(&mut self, root: usize, body: impl FnOnce(&mut Builder) -> R) -> R {
        let size = self.size;
        self.within(size, self.before(root), |index| (index + root) % size, body)
    }

    /// Runs `body` among the `radix` members that differ only in the digit worth `power`.
    pub fn within_digit(&mut self, power: usize, radix: usize, body: impl FnOnce(&mut Builder)) {
        let digit = self.me / power % radix;
        let first = self.me - digit * power;
        self.within(radix, digit, |digit| first + digit * power, body);
    }

    pub fn within_team<R>(&mut self, team: &Team, body: impl FnOnce(&mut Builder) -> R) -> R {
        self.within(team.size(), team.me, |member| team.rank(member), body)
    }

    /// Runs `body` among the ranks of this node. The present group must be the communicator.
    pub fn within_node<R>(&mut self, body: impl FnOnce(&mut Builder) -> R) -> R {
        let (node, me) = self.layout.nodes_only().place(self.me);
        let ranks = self.layout.node_ranks(node);
        self.within(ranks.len(), me, |member| ranks[member], body)
    }

    /// Fresh working space that starts on a cache line and on an element.
    pub fn scratch(&mut self, bytes: usize) -> Span {
        if bytes == 0 {
            return Span::EMPTY;
        }
        let common = self.element_bytes.trailing_zeros().min(CACHE_LINE_BYTES.ilog2());
        let alignment = self.element_bytes * (CACHE_LINE_BYTES >> common);
        let offset = self.scratch_free.get().next_multiple_of(alignment);
        self.scratch_free.set(offset + bytes);
        self.schedule.scratch_bytes = self.schedule.scratch_bytes.max(offset + bytes);
        Span { buffer: Buffer::Scratch, offset, bytes, advance: 0 }
    }

    /// Runs `body`, ends the round, and frees the scratch that `body` took.
    pub fn reusing_scratch(&mut self, body: impl FnOnce(&mut Builder)) {
        let free = self.scratch_free.get();
        body(self);
        self.wait();
        self.scratch_free.set(free);
    }

    pub fn send(&mut self, to: usize, data: Span) {
        self.multicast([to], data);
    }

    pub fn multicast(&mut self, to: impl IntoIterator<Item = usize>, data: Span) {
        if data.bytes > 0 {
            self.post(to, data);
        }
    }

    pub fn recv(&mut self, from: usize, into: Span) {
        if into.bytes > 0 {
            self.push(Step::Recv { from: (self.rank_of)(from), lane: self.lane(), into });
        }
    }

    /// Sends an empty message to each of `to`.
    pub fn notify(&mut self, to: impl IntoIterator<Item = usize>) {
        self.post(to, Span::EMPTY);
    }

    /// Receives an empty message from each of `from`.
    pub fn expect(&mut self, from: impl IntoIterator<Item = usize>) {
        for from in from.into_iter().map(self.rank_of) {
            self.push(Step::Recv { from, lane: self.lane(), into: Span::EMPTY });
        }
    }

    /// Receives an operand and reduces it with `with`, the lower member's on the left.
    pub fn recv_reduce(&mut self, from: usize, with: Span, into: Span) {
        if into.bytes > 0 {
            let (incoming, from) = (self.side_of(from), (self.rank_of)(from));
            self.push(Step::RecvReduce { from, lane: self.lane(), incoming, with, into });
        }
    }

    /// A whole round: sends `data` to `peer`, and reduces its operand with `with`.
    pub fn exchange_reduce(&mut self, peer: usize, data: Span, with: Span, into: Span) {
        self.send(peer, data);
        if into.meets(data) {
            let theirs = self.scratch(into.bytes);
            self.recv(peer, theirs);
            self.wait();
            match self.side_of(peer) {
                Side::Left => self.reduce(theirs, with, into),
                Side::Right => self.reduce(with, theirs, into),
            }
        } else {
            self.recv_reduce(peer, with, into);
            self.wait();
        }
    }

    pub fn copy(&mut self, from: Span, into: Span) {
        self.copy_strided(from, into, Strided::ONE);
    }

    /// Copies `from` to `into`, and likewise the blocks that follow them.
    pub fn copy_strided(&mut self, from: Span, into: Span, blocks: Strided) {
        debug_assert_eq!(from.bytes, into.bytes);
        let blocks = if blocks.count == 1 { Strided::ONE } else { blocks };
        let stays = from == into && blocks.from_stride == blocks.into_stride;
        if from.bytes > 0 && blocks.count > 0 && !stays {
            self.push(Step::Copy { from, into, blocks });
        }
    }

    pub fn reduce(&mut self, left: Span, right: Span, into: Span) {
        if into.bytes > 0 {
            self.push(Step::Reduce { left, right, into });
        }
    }

    /// Ends the round.
    pub fn wait(&mut self) {
        if self.draft.is_in_flight() {
            self.push(Step::Wait);
        }
    }

    fn post(&mut self, to: impl IntoIterator<Item = usize>, data: Span) {
        let (mut to, lane) = (to.into_iter().map(self.rank_of), self.lane());
        match (to.next(), to.next()) {
            (None, _) => {}
            (Some(to), None) => self.push(Step::Send { to, lane, data }),
            (Some(first), Some(second)) => {
                let to = [first, second].into_iter().chain(to).collect();
                self.push(Step::Multicast { to, lane, data });
            }
        }
    }

    fn lane(&self) -> Lane {
        self.lanes.start as Lane
    }

    fn push(&mut self, step: Step) {
        self.draft.push(step, self.schedule);
    }

    fn reborrow(&mut self) -> Builder<'_> {
        Builder { lanes: self.lanes.clone(), draft: self.draft, schedule: self.schedule, ..*self }
    }

    /// Whole rounds, written apart from those so far.
    fn aside(&mut self, body: impl FnOnce(&mut Builder)) -> Draft {
        let mut draft = Draft::default();
        let mut b = Builder { draft: &mut draft, ..self.reborrow() };
        body(&mut b);
        b.wait();
        draft
    }
}
