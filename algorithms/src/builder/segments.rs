//! Loops over the segments of a message, in a schedule that does not grow with it.

use std::ops::Range;

use super::Builder;
use crate::call::Call;
use crate::schedule::Span;

/// A message cut into segments, of which the last may be short.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segments {
    total_bytes: usize,
    segment_bytes: usize,
    element_bytes: usize,
    /// Whether the last segment counts as short even if it is not; see [`Self::ragged`].
    ragged: bool,
}

/// The segment that a loop's body works on. Before the first and after the last it is empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    segments: Segments,
    /// Wraps round below 0.
    index: usize,
    /// How many segments further on each later pass is; 0 outside the steady range.
    stride: usize,
}

impl Segments {
    pub fn count(self) -> usize {
        self.total_bytes.div_ceil(self.segment_bytes)
    }

    /// How many segments have the full size.
    pub fn full(self) -> usize {
        self.total_bytes.saturating_sub(usize::from(self.ragged)) / self.segment_bytes
    }

    /// As many segments, but of one size as far as may be, so that none is a scrap.
    pub fn even(self) -> Self {
        let elements = (self.total_bytes / self.element_bytes).div_ceil(self.count().max(1));
        Self { segment_bytes: elements.max(1) * self.element_bytes, ..self }
    }

    /// The same segments, for a loop that also cuts shorter spans, with [`Segment::scaled_to`].
    pub fn ragged(self) -> Self {
        Self { ragged: true, ..self }
    }
}

impl Segment {
    /// This segment of a span as long as the message. Of an empty span, it is empty.
    pub fn of(self, whole: Span) -> Span {
        let Segments { segment_bytes, .. } = self.segments;
        match self.index.checked_mul(segment_bytes) {
            Some(offset) if offset < whole.bytes => Span {
                advance: whole.advance + (self.stride * segment_bytes) as isize,
                ..whole.part(offset, segment_bytes.min(whole.bytes - offset))
            },
            _ => Span::EMPTY,
        }
    }

    /// The like part of a span that may be shorter than the message. The last segment takes all
    /// that is left, so the segments must be [ragged](Segments::ragged).
    pub fn scaled_to(self, whole: Span) -> Span {
        let Segments { total_bytes, segment_bytes, element_bytes, .. } = self.segments;
        let scaled = (whole.bytes as u128 * segment_bytes as u128 / total_bytes as u128) as usize;
        let bytes = scaled - scaled % element_bytes;
        let offset = self.index * bytes;
        let is_last = self.index + 1 == self.segments.count();
        let part = whole.part(offset, if is_last { whole.bytes - offset } else { bytes });
        Span { advance: whole.advance + (self.stride * bytes) as isize, ..part }
    }

    /// The call for this segment of a vector.
    pub fn of_call(self, call: Call) -> Call<'static> {
        Call::new(self.of(call.input), self.of(call.output), call.root)
    }

    /// The segment that is `distance` before this one.
    pub fn behind(self, distance: usize) -> Self {
        Self { index: self.index.wrapping_sub(distance), ..self }
    }

    /// The segment that has number `index` when this one has [`Self::index`].
    pub fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Its number; in the steady range, that in the first pass.
    pub fn index(self) -> usize {
        self.index
    }
}

impl Builder<'_> {
    /// Cuts `whole` into whole elements, at most `segment_bytes` at a time; 0 leaves it whole.
    pub fn segments(&self, whole: Span, segment_bytes: usize) -> Segments {
        let wanted = if segment_bytes == 0 { whole.bytes } else { segment_bytes.min(whole.bytes) };
        let element_bytes = self.element_bytes;
        let segment_bytes = (wanted / element_bytes).max(1) * element_bytes;
        Segments { total_bytes: whole.bytes, segment_bytes, element_bytes, ragged: false }
    }

    /// Runs `body` for each segment, and `lag` more times for a body that also works on segments
    /// up to that far behind. Each pass ends its round, and reuses the scratch of the one before.
    pub fn for_segments(
        &mut self,
        segments: Segments,
        lag: usize,
        body: impl FnMut(&mut Builder, Segment),
    ) {
        self.for_passes(segments, 1, segments.count() + lag, lag..segments.full(), body);
    }

    /// Runs `body` on each segment of a vector, with blocks of `block_bytes` for all members.
    pub fn for_block_segments(
        &mut self,
        call: Call,
        block_bytes: usize,
        mut body: impl FnMut(&mut Builder, Call),
    ) {
        let block_bytes = self.segments(call.input, block_bytes).segment_bytes;
        let segments = self.segments(call.input, block_bytes.saturating_mul(self.size));
        self.for_segments(segments, 0, |b, segment| body(b, segment.of_call(call)));
    }

    /// Runs `body` for `passes` segments that lie `stride` apart. The passes in `steady` must
    /// differ only in their spans, and `body` is called once for all of them.
    pub fn for_passes(
        &mut self,
        segments: Segments,
        stride: usize,
        passes: usize,
        steady: Range<usize>,
        mut body: impl FnMut(&mut Builder, Segment),
    ) {
        self.wait();
        let mut pass = 0;
        while pass < passes {
            let loops = pass == steady.start && steady.len() > 1 && !self.repeating;
            let index = pass * stride;
            let segment = Segment { segments, index, stride: if loops { stride } else { 0 } };
            let draft = self.aside(|b| {
                b.repeating |= loops;
                b.reusing_scratch(|b| body(b, segment));
            });
            let draft = if loops { draft.repeated(steady.len()) } else { draft };
            self.draft.then(draft, self.schedule);
            pass = if loops { steady.end } else { pass + 1 };
        }
    }
}
