//! Members' blocks, taken in some order, as the contents of one message.

use std::ops::Range;

use super::Blocks;
use crate::builder::Builder;
use crate::layout::{Hierarchy, Tour};
use crate::schedule::{Span, Strided};

/// Spans that travel back to back. They are packed only if they do not lie so already, which is
/// each end's own affair: the message is the same.
#[derive(Default)]
pub(crate) struct Bundle(Vec<Piece>);

/// A bundle that is being received.
#[must_use = "the blocks reach their places only when it is opened"]
pub(crate) struct Arrival {
    /// Where the message lands.
    pub packed: Span,
    bundle: Bundle,
}

/// An order of the members. Positions past the last go round again.
#[derive(Clone, Copy)]
pub(crate) enum Line<'a> {
    Rotated { first: usize, size: usize },
    Listed(&'a [usize]),
    Toured(&'a Tour),
}

/// `count` spans like `first`, each `stride` bytes after the one before.
struct Piece {
    first: Span,
    count: usize,
    stride: isize,
}

impl Bundle {
    /// The blocks of the members at `positions`.
    pub fn along(blocks: Blocks, line: Line, positions: Range<usize>) -> Self {
        match line {
            Line::Rotated { size, .. } => {
                Self::spaced(blocks, size, line.member(positions.start), positions.len(), 1)
            }
            _ => positions.map(|at| blocks.get(line.member(at))).collect(),
        }
    }

    /// `count` blocks from `first` on, `step` apart, less than once round a ring of `size`.
    pub fn spaced(blocks: Blocks, size: usize, first: usize, count: usize, step: usize) -> Self {
        let member = |index: usize| (first + index * step) % size;
        let Some(block_bytes) = blocks.common_bytes() else {
            return (0..count).map(|index| blocks.get(member(index))).collect();
        };
        let unwrapped = count.min((size - first).div_ceil(step));
        let mut bundle = Self::default();
        for (index, count) in [(0, unwrapped), (unwrapped, count - unwrapped)] {
            let first = blocks.get(member(index));
            if step == 1 || count <= 1 {
                bundle.push(Span { bytes: count * block_bytes, ..first });
            } else if block_bytes > 0 {
                bundle.0.push(Piece { first, count, stride: (step * block_bytes) as isize });
            }
        }
        bundle
    }

    /// One after another, with a pattern that runs on from one to the next as one piece.
    pub fn joined(parts: impl Iterator<Item = Self>) -> Self {
        let mut bundle = Self::default();
        for piece in parts.flat_map(|part| part.0) {
            match bundle.0.last_mut() {
                _ if piece.count == 1 => bundle.push(piece.first),
                Some(last) if last.leads_to(&piece) => last.count += piece.count,
                _ => bundle.0.push(piece),
            }
        }
        bundle
    }

    /// The message, packed if need be.
    pub fn pack(&self, b: &mut Builder) -> Span {
        let packed = self.room(b);
        for (&Piece { first, count, stride }, place) in self.places(packed) {
            let blocks = Strided { count, from_stride: stride, into_stride: place.bytes as isize };
            b.copy_strided(first, place, blocks);
        }
        packed
    }

    pub fn send(&self, b: &mut Builder, to: usize) {
        let packed = self.pack(b);
        b.send(to, packed);
    }

    pub fn recv(self, b: &mut Builder, from: usize) -> Arrival {
        let arrival = self.expect(b);
        b.recv(from, arrival.packed);
        arrival
    }

    /// Makes room for the message, for the caller to fill.
    pub fn expect(self, b: &mut Builder) -> Arrival {
        Arrival { packed: self.room(b), bundle: self }
    }

    /// Fills the spans from a message that lies at `packed`.
    pub fn unpack(self, b: &mut Builder, packed: Span) {
        Arrival { packed, bundle: self }.open(b);
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(Piece::bytes).sum()
    }

    /// The spans as one, if they lie back to back.
    pub fn whole(&self) -> Option<Span> {
        match self.0[..] {
            [Piece { first, count: 1, .. }] => Some(first),
            _ => None,
        }
    }

    fn room(&self, b: &mut Builder) -> Span {
        self.whole().unwrap_or_else(|| b.scratch(self.bytes()))
    }

    /// Each piece, and the place of its first span in the message.
    fn places(&self, packed: Span) -> impl Iterator<Item = (&Piece, Span)> {
        let places = packed.split(self.0.iter().map(Piece::bytes));
        self.0.iter().zip(places).map(|(piece, all)| (piece, all.part(0, piece.first.bytes)))
    }

    fn push(&mut self, span: Span) {
        if span.bytes > 0 && !self.0.last_mut().is_some_and(|last| last.absorb(span)) {
            self.0.push(Piece { first: span, count: 1, stride: 0 });
        }
    }
}

impl From<Span> for Bundle {
    fn from(span: Span) -> Self {
        Self::from_iter([span])
    }
}

impl FromIterator<Span> for Bundle {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        let mut bundle = Self::default();
        spans.into_iter().for_each(|span| bundle.push(span));
        bundle
    }
}

impl Arrival {
    /// Puts the blocks in their places, once the round has ended.
    pub fn open(self, b: &mut Builder) {
        for (&Piece { first, count, stride }, place) in self.bundle.places(self.packed) {
            let blocks = Strided { count, from_stride: place.bytes as isize, into_stride: stride };
            b.copy_strided(place, first, blocks);
        }
    }
}

impl<'a> Line<'a> {
    pub fn in_order(b: &Builder) -> Self {
        Self::Rotated { first: 0, size: b.size() }
    }

    /// The ranks, domain by domain, and this one's position among them.
    pub fn tour(b: &Builder, hierarchy: &'a Hierarchy) -> (Self, usize) {
        let tour = hierarchy.tour();
        let line = if tour.is_in_order() { Self::in_order(b) } else { Self::Toured(tour) };
        (line, tour.stop_of(b.rank()))
    }

    pub fn member(self, position: usize) -> usize {
        match self {
            Self::Rotated { first, size } => (first + position) % size,
            Self::Listed(members) => members[position % members.len()],
            Self::Toured(tour) => tour.rank_at(position % tour.size()),
        }
    }
}

impl Piece {
    fn bytes(&self) -> usize {
        self.count * self.first.bytes
    }

    /// Whether `next` carries the pattern on.
    fn leads_to(&self, next: &Self) -> bool {
        let offset = self.first.offset.wrapping_add_signed(self.count as isize * self.stride);
        self.stride == next.stride && next.first == Span { offset, ..self.first }
    }

    /// Takes `next` in if it adjoins a lone span, or carries the pattern on.
    fn absorb(&mut self, next: Span) -> bool {
        let distance = next.offset as isize - self.first.offset as isize;
        let alike = next.bytes == self.first.bytes;
        match self.count {
            _ if next.buffer != self.first.buffer => return false,
            1 if distance == self.first.bytes as isize => self.first.bytes += next.bytes,
            1 if alike => (self.count, self.stride) = (2, distance),
            count if alike && distance == count as isize * self.stride => self.count += 1,
            _ => return false,
        }
        true
    }
}
