//! Ranges of bytes, and maps from them.

use std::fmt;

use crate::schedule::{Buffer, Span, Strided};

/// The bytes that a span covers in one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub buffer: Buffer,
    pub start: usize,
    pub end: usize,
}

impl Region {
    pub fn new(buffer: Buffer, start: usize, bytes: usize) -> Self {
        let start = if bytes == 0 { 0 } else { start };
        Self { buffer, start, end: start + bytes }
    }

    pub fn of(span: Span, pass: usize) -> Self {
        Self::new(span.buffer, span.offset_in(pass), span.bytes)
    }

    /// The source and the destination of each block of a copy.
    pub fn blocks(
        from: Span,
        into: Span,
        blocks: Strided,
        pass: usize,
    ) -> impl Iterator<Item = (Self, Self)> {
        let block = move |span: Span, distance| {
            Self::new(span.buffer, span.offset_in(pass).wrapping_add_signed(distance), span.bytes)
        };
        (0..blocks.count as isize).map(move |index| {
            (block(from, index * blocks.from_stride), block(into, index * blocks.into_stride))
        })
    }

    pub fn bytes(self) -> usize {
        self.end - self.start
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.buffer == other.buffer && self.start < other.end && other.start < self.end
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}..{}]", self.buffer, self.start, self.end)
    }
}

/// A value for some of the bytes of a rank's three buffers. Equal neighbours are one run.
#[derive(Clone)]
pub(super) struct Ranges<T>([Vec<Run<T>>; 3]);

#[derive(Clone, Copy)]
struct Run<T> {
    start: usize,
    end: usize,
    value: T,
}

impl<T> Default for Ranges<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: Copy + PartialEq> Ranges<T> {
    /// The parts of `region` that have values, in order.
    pub fn get(&self, region: Region) -> impl Iterator<Item = (Region, T)> {
        let runs = &self.0[region.buffer as usize];
        let first = runs.partition_point(|run| run.end <= region.start);
        runs[first..].iter().take_while(move |run| run.start < region.end).map(move |run| {
            let (start, end) = (run.start.max(region.start), run.end.min(region.end));
            (Region { start, end, ..region }, run.value)
        })
    }

    /// The first part of `region` that has no value.
    pub fn gap(&self, region: Region) -> Option<Region> {
        let mut rest = region;
        for (part, _) in self.get(region) {
            if part.start > rest.start {
                return Some(Region { end: part.start, ..rest });
            }
            rest.start = part.end;
        }
        (rest.bytes() > 0).then_some(rest)
    }

    pub fn set(&mut self, Region { buffer, start, end }: Region, value: T) {
        if start == end {
            return;
        }
        let runs = &mut self.0[buffer as usize];
        let mut new = Run { start, end, value };
        // `first..last` are the runs that overlap or touch the new one.
        let mut first = runs.partition_point(|run| run.end < start);
        let mut last = first + runs[first..].iter().take_while(|run| run.start <= end).count();
        if first < last {
            let (left, right) = (runs[first], runs[last - 1]);
            if left.value == value {
                new.start = start.min(left.start);
            } else if left.start < start {
                runs[first].end = start;
                first += 1;
            }
            if right.value == value {
                new.end = end.max(right.end);
            } else if right.end > end {
                let rest = Run { start: end, ..right };
                if first == last {
                    runs.insert(last, rest);
                } else {
                    last -= 1;
                    runs[last] = rest;
                }
            }
        }
        if first == last {
            runs.insert(first, new);
        } else {
            runs[first] = new;
            runs.drain(first + 1..last);
        }
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_an_array_and_keeps_runs_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut region = move || Region::new(Buffer::Output, random.usize(..24), random.usize(..9));
        for _ in 0..300 {
            let (mut ranges, mut array) = (Ranges::default(), [None; 32]);
            for turn in 0..20 {
                let (written, read) = (region(), region());
                ranges.set(written, turn % 3);
                array[written.start..written.end].fill(Some(turn % 3));

                let slice = &array[read.start..read.end];
                let runs =
                    slice.chunk_by(|a, b| a == b).filter_map(|run| Some((run.len(), run[0]?)));
                assert!(ranges.get(read).map(|(part, value)| (part.bytes(), value)).eq(runs));
                let gap = ranges.gap(read).map(|gap| gap.start - read.start);
                assert_eq!(gap, slice.iter().position(Option::is_none));
            }
        }
    }
}
