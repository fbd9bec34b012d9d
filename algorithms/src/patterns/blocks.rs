//! A span as one block for each member.

use std::ops::Range;

use crate::Block;
use crate::builder::Builder;
use crate::call::Call;
use crate::schedule::Span;

/// The blocks of a span, even or not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blocks<'a> {
    whole: Span,
    cut: Cut<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Cut<'a> {
    Even { count: usize, element_bytes: usize },
    Listed(&'a [Block]),
}

impl<'a> Blocks<'a> {
    /// A block for each member; they differ by at most one element.
    pub fn even(b: &Builder, whole: Span) -> Self {
        Self::among(b, whole, b.size())
    }

    /// Even blocks for the first `count` members, and empty ones for the rest.
    pub fn among(b: &Builder, whole: Span, count: usize) -> Self {
        Self { whole, cut: Cut::Even { count, element_bytes: b.element_bytes() } }
    }

    /// The blocks that a call lists.
    pub fn listed(whole: Span, list: &'a [Block]) -> Self {
        Self { whole, cut: Cut::Listed(list) }
    }

    /// The members' blocks of a call's output, whether it lists them or not.
    pub fn of_output(b: &Builder, call: Call<'a>) -> Self {
        Self::listed_or_even(b, call.output, call.recv)
    }

    /// The members' blocks of a call's input, whether it lists them or not.
    pub fn of_input(b: &Builder, call: Call<'a>) -> Self {
        Self::listed_or_even(b, call.input, call.send)
    }

    fn listed_or_even(b: &Builder, whole: Span, list: &'a [Block]) -> Self {
        if list.is_empty() { Self::even(b, whole) } else { Self::listed(whole, list) }
    }

    /// The same blocks of another span.
    pub fn of(self, whole: Span) -> Self {
        Self { whole, ..self }
    }

    /// The length of every block, if they are cut evenly and none is longer.
    pub fn common_bytes(self) -> Option<usize> {
        let Cut::Even { count, .. } = self.cut else { return None };
        Some(self.get(0).bytes).filter(|bytes| bytes * count == self.whole.bytes)
    }

    /// A block than which none is longer.
    pub fn longest(self) -> Span {
        match self.cut {
            Cut::Even { .. } => self.get(0),
            Cut::Listed(list) => {
                let blocks = (0..list.len()).map(|index| self.get(index));
                blocks.max_by_key(|block| block.bytes).unwrap_or(Span::EMPTY)
            }
        }
    }

    pub fn get(self, index: usize) -> Span {
        self.range(index..index + 1)
    }

    /// Room for the result of one block: its place in `output`, if this rank has one.
    pub fn workspace(self, b: &mut Builder, output: Span, index: usize) -> Span {
        if output.bytes > 0 { self.of(output).get(index) } else { b.scratch(self.get(index).bytes) }
    }

    /// Several blocks, which must lie back to back.
    pub fn range(self, range: Range<usize>) -> Span {
        if range.is_empty() {
            return Span::EMPTY;
        }
        let (start, end) = match self.cut {
            Cut::Even { count, element_bytes } => {
                let elements = self.whole.bytes / element_bytes;
                let start = |index: usize| {
                    (elements / count * index.min(count) + index.min(elements % count))
                        * element_bytes
                };
                (start(range.start), start(range.end))
            }
            Cut::Listed(list) => {
                let last = list[range.end - 1];
                (list[range.start].offset, last.offset + last.bytes)
            }
        };
        self.whole.part(start, end - start)
    }

    /// `count` blocks from `first` round the ring of members: up to the end, and from the start.
    pub fn wrapped(self, b: &Builder, first: usize, count: usize) -> [Span; 2] {
        let end = first + count;
        [self.range(first..end.min(b.size())), self.range(0..end.saturating_sub(b.size()))]
    }
}
