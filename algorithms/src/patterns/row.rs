//! Blocks laid back to back in the order of a [`Line`], so that neighbours' blocks are one span.

use std::ops::Range;

use super::{Arrival, Blocks, Bundle, Line};
use crate::builder::Builder;
use crate::call::Call;
use crate::schedule::Span;
use crate::{Algorithm, Block};

/// Room for the blocks at consecutive positions.
pub(crate) struct Row {
    pub whole: Span,
    first: usize,
    marks: Marks,
}

enum Marks {
    Every(usize),
    /// Where each block starts, and where the last one ends.
    At(Vec<usize>),
}

impl Row {
    /// A row for all of an allgather's blocks, which is the output itself if they lie in that
    /// order there. Otherwise, opening the arrival moves them there.
    pub fn of_output(b: &mut Builder, call: Call, line: Line) -> (Self, Arrival) {
        let blocks = Blocks::of_output(b, call);
        let arrival = Bundle::along(blocks, line, 0..b.size()).expect(b);
        let marks = match blocks.common_bytes() {
            Some(bytes) => Marks::Every(bytes),
            None => Marks::of((0..b.size()).map(|at| blocks.get(line.member(at)).bytes)),
        };
        (Self { whole: arrival.packed, first: 0, marks }, arrival)
    }

    /// Scratch for blocks that this rank relays. They are as long as its `own`, unless the call
    /// has counts for this node, which they must then be from.
    pub fn relayed(b: &mut Builder, call: Call, own: Span, line: Line, at: Range<usize>) -> Self {
        let nodes = b.layout().nodes_only();
        let marks = match call.node_counts {
            [] => Marks::Every(own.bytes),
            counts => Marks::of(at.clone().map(|at| counts[nodes.place(line.member(at)).1])),
        };
        Self { whole: b.scratch(marks.offset(at.len())), first: at.start, marks }
    }

    pub fn part(&self, positions: Range<usize>) -> Span {
        let [start, end] =
            [positions.start, positions.end].map(|at| self.marks.offset(at - self.first));
        self.whole.part(start, end - start)
    }

    /// Runs an allgather in which each member brings the positions from its `start` to the next
    /// member's, and this one brings them from `own`. `equal` says that all bring as many.
    pub fn spread(
        &self,
        b: &mut Builder,
        algorithm: &Algorithm,
        own: Span,
        start: impl Fn(usize) -> usize,
        equal: bool,
    ) {
        let output = self.part(start(0)..start(b.size()));
        let block = |member: usize| {
            let Span { offset, bytes, .. } = self.part(start(member)..start(member + 1));
            Block { offset: offset - output.offset, bytes }
        };
        let listed = if equal && matches!(self.marks, Marks::Every(_)) { 0 } else { b.size() };
        let recv: Vec<Block> = (0..listed).map(block).collect();
        algorithm.run(b, Call { recv: &recv, ..Call::new(own, output, 0) });
    }
}

impl Marks {
    fn of(lengths: impl Iterator<Item = usize>) -> Self {
        let ends = lengths.scan(0, |end, bytes| {
            *end += bytes;
            Some(*end)
        });
        Self::At(std::iter::once(0).chain(ends).collect())
    }

    fn offset(&self, index: usize) -> usize {
        match self {
            Self::Every(bytes) => index * bytes,
            Self::At(offsets) => offsets[index],
        }
    }
}
