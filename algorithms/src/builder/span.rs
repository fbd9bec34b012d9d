//! Cutting spans up.

use crate::schedule::{Buffer, Span};

impl Span {
    pub(crate) const EMPTY: Self = Self::start_of(Buffer::Scratch, 0);

    pub(crate) const fn start_of(buffer: Buffer, bytes: usize) -> Self {
        Self { buffer, offset: 0, bytes, advance: 0 }
    }

    /// The `bytes` that begin `offset` into this span.
    pub(crate) fn part(self, offset: usize, bytes: usize) -> Self {
        debug_assert!(offset + bytes <= self.bytes, "{offset}+{bytes} is outside {self:?}");
        Self { offset: self.offset + offset, bytes, ..self }
    }

    /// Parts of the given lengths, back to back.
    pub(crate) fn split(self, lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = Self> {
        lengths.scan(0, move |end, bytes| {
            *end += bytes;
            Some(self.part(*end - bytes, bytes))
        })
    }

    /// Whether the two share a byte.
    pub(crate) fn meets(self, other: Self) -> bool {
        let end = (self.offset + self.bytes).min(other.offset + other.bytes);
        self.buffer == other.buffer && self.offset.max(other.offset) < end
    }
}
