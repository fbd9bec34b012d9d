//! A queue of cache lines from one rank to another.
//!
//! A message takes one or more consecutive lines. Its first word, written last, is both the
//! header and the flag, so a tiny message costs one cache line's trip. Each word has one writer:
//! the sender writes the lines, and the receiver writes the receipt that frees them.
//!
//! A message that starts near the end runs on into spare lines instead of wrapping, and the lines
//! that it would have wrapped into are skipped.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::line::Word;

/// The low bits of a first word: 1 or 2 by the parity of the lap, or 0 for no message.
const STAMP_BITS: u32 = 2;
const STAMP_MASK: u64 = (1 << STAMP_BITS) - 1;
const CONGESTED: u64 = 1 << 32;

/// A count of lines since the ring was made. It wraps.
pub type Position = u32;

/// The shared part of a ring, which starts zeroed.
pub struct Ring<W: Word> {
    /// A power of two, and at least twice the longest message.
    pub capacity: u32,
    /// `capacity` lines, and as many spare ones as the longest message has.
    pub lines: &'static [W],
    /// How far the receiver has read, and whether it is congested.
    pub receipt: &'static W,
}

impl<W: Word> Ring<W> {
    #[inline]
    fn index(&self, position: Position) -> usize {
        (position & (self.capacity - 1)) as usize
    }

    #[inline]
    fn stamp(&self, position: Position) -> u64 {
        1 + u64::from(position & self.capacity != 0)
    }
}

/// The sender's end.
pub struct Writer<W: Word> {
    pub ring: Ring<W>,
    written: Position,
    receipt: u64,
    /// The lines whose first word might pass for a header: all but the headers of the last lap.
    misleading: Box<[bool]>,
}

impl<W: Word> Writer<W> {
    pub fn new(ring: Ring<W>) -> Self {
        let misleading = vec![false; ring.capacity as usize].into();
        Self { ring, written: 0, receipt: 0, misleading }
    }

    /// The index of the next message's first line, if there is room for `lines`.
    #[inline(always)]
    pub fn reserve(&mut self, lines: u32) -> Option<usize> {
        if !self.has_room(lines) {
            self.refresh();
        }
        self.has_room(lines).then(|| self.ring.index(self.written))
    }

    /// Hands the reserved `lines` to the receiver, with a `header` of up to 62 bits.
    #[inline(always)]
    pub fn publish(&mut self, header: u64, lines: u32) {
        let (ring, start) = (&self.ring, self.written);
        self.written = start.wrapping_add(lines);
        // The receiver polls the next line as soon as it has read this message.
        let next = ring.index(self.written);
        if self.misleading[next] {
            ring.lines[next].store(0, Relaxed);
        }
        ring.lines[ring.index(start)].store(header << STAMP_BITS | ring.stamp(start), Release);
        self.misleading[ring.index(start)] = false;
        for line in 1..lines {
            self.misleading[ring.index(start.wrapping_add(line))] = true;
        }
    }

    /// Reads the receipt again, which costs a cache miss if it has changed.
    #[inline]
    pub fn refresh(&mut self) {
        self.receipt = self.ring.receipt.load(Acquire);
    }

    /// The index of the next message's first line.
    #[inline]
    pub fn next_index(&self) -> usize {
        self.ring.index(self.written)
    }

    /// How many lines the next message writes if it takes `lines`: one more if it has one to clear.
    #[inline]
    pub fn lines_touched(&self, lines: u32) -> usize {
        let after = self.ring.index(self.written.wrapping_add(lines));
        lines as usize + usize::from(self.misleading[after])
    }

    /// The last receipt, to tell whether a refresh has changed it.
    pub fn receipt(&self) -> u64 {
        self.receipt
    }

    /// The position after the last message.
    pub fn written(&self) -> Position {
        self.written
    }

    /// Whether the last receipt covers everything before `position`.
    pub fn has_read(&self, position: Position) -> bool {
        // Both are measured back from the newest line, since `position` may be of any age.
        self.written.wrapping_sub(position) >= self.written.wrapping_sub(self.receipt as Position)
    }

    /// Whether the last receipt said that the receiver holds too much that it did not ask for.
    #[inline]
    pub fn is_congested(&self) -> bool {
        self.receipt & CONGESTED != 0
    }

    /// One line stays free, so that [`Self::publish`] may clear it.
    #[inline]
    fn has_room(&self, lines: u32) -> bool {
        self.written.wrapping_sub(self.receipt as Position) + lines < self.ring.capacity
    }
}

/// The receiver's end.
pub struct Reader<W: Word> {
    pub ring: Ring<W>,
    read: Position,
    reported: Position,
    congested: bool,
}

impl<W: Word> Reader<W> {
    pub fn new(ring: Ring<W>) -> Self {
        Self { ring, read: 0, reported: 0, congested: false }
    }

    /// The header of the oldest message, and the index of its first line.
    #[inline]
    pub fn peek(&self) -> Option<(u64, usize)> {
        self.watch(1, |_| ())
    }

    /// [`Self::peek`], up to `looks` times. `idle` gets the index of the line that is watched.
    #[inline(always)]
    pub fn watch(&self, looks: usize, idle: impl Fn(usize)) -> Option<(u64, usize)> {
        let (index, stamp) = (self.ring.index(self.read), self.ring.stamp(self.read));
        let line = &self.ring.lines[index];
        (0..looks).find_map(|_| {
            idle(index);
            let word = line.load(Acquire);
            (word & STAMP_MASK == stamp).then_some((word >> STAMP_BITS, index))
        })
    }

    /// Frees the oldest message. The sender hears of it in batches, or at once if it is `urgent`.
    #[inline]
    pub fn release(&mut self, lines: u32, urgent: bool) {
        self.read = self.read.wrapping_add(lines);
        if urgent || self.read.wrapping_sub(self.reported) >= self.ring.capacity / 4 {
            self.report();
        }
    }

    /// The position of the oldest message.
    pub fn read(&self) -> Position {
        self.read
    }

    /// Tells the sender whether to ask before it sends more.
    pub fn set_congested(&mut self, congested: bool) {
        if std::mem::replace(&mut self.congested, congested) != congested {
            self.report();
        }
    }

    #[inline]
    fn report(&mut self) {
        self.reported = self.read;
        let flag = if self.congested { CONGESTED } else { 0 };
        self.ring.receipt.store(u64::from(self.read) | flag, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::super::line::Line;
    use super::*;

    fn writer_of_four_lines() -> Writer<Line> {
        // SAFETY: a ring starts zeroed.
        let lines: &[Line; 8] = Box::leak(Box::new(unsafe { std::mem::zeroed() }));
        Writer::new(Ring { capacity: 4, lines, receipt: &lines[7] })
    }

    #[test]
    fn a_short_message_touches_the_next_line_for_a_lap_after_long_ones() {
        let mut writer = writer_of_four_lines();
        let touched = [2, 2, 1, 1, 1, 1, 1, 1].map(|lines| {
            let touched = writer.lines_touched(lines);
            writer.publish(0, lines);
            touched
        });
        assert_eq!(touched, [2, 2, 2, 1, 2, 1, 1, 1]);
    }

    #[test]
    fn a_message_stays_read_however_many_lines_follow_it() {
        let mut writer = writer_of_four_lines();
        for written in [100, (1 << 31) + 100, Position::MAX, 1] {
            (writer.written, writer.receipt) = (written, written.wrapping_sub(2).into());
            let has_read = |position| writer.has_read(position);
            assert!(has_read(10) && has_read(written.wrapping_sub(2)), "{written}");
            assert!(!has_read(written.wrapping_sub(1)) && !has_read(written), "{written}");
        }
    }
}
