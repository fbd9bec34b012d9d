//! The receive of a plan's first instructions: a short, tight watch on one ring, for one message.

use super::SharedMemory;
use super::line::LINE_BYTES;
use super::link::payload;
use super::message::Header;
use super::segment::lines_for;
use crate::cache_lines::{self, will_read};
use crate::transport::Tag;

/// How a rank watches for a message.
#[derive(Clone, Copy, Default)]
pub struct SpinPoll {
    /// What it asks for at each look, besides the first line.
    further_bytes: usize,
    /// How often the number of looks is halved to make up for that.
    halvings: u32,
    /// The lines that it was made for.
    most_lines: u32,
}

impl SpinPoll {
    fn of_lines(lines: u32, most_lines: u32) -> Self {
        Self {
            further_bytes: (lines - 1) as usize * LINE_BYTES,
            halvings: lines.ilog2(),
            most_lines,
        }
    }

    /// Fits it to a message that is no longer than the one that it was made for.
    #[inline]
    pub fn shorten(&mut self, bytes: usize) {
        if self.most_lines > 1 {
            *self = Self::of_lines(lines_for(bytes).min(self.most_lines), self.most_lines);
        }
    }
}

impl SharedMemory {
    /// How to wait for a transfer of `bytes`. In an exchange, this rank has just sent the like.
    ///
    /// Asking for all of a message's lines at each look makes them arrive together. But it takes
    /// them from a sender that is still writing, which pays only if that is soon over.
    pub fn spin_poll(&self, bytes: usize, is_exchange: bool) -> SpinPoll {
        /// The most lines that a sender writes within one line's trip.
        const QUICK_LINES: u32 = 5;
        let is_inline = bytes <= self.parameters.inline_bytes;
        let lines =
            Some(lines_for(bytes)).filter(|&it| is_inline && (is_exchange || it <= QUICK_LINES));
        let lines = lines.unwrap_or(1);
        SpinPoll::of_lines(lines, lines)
    }

    /// Passes a transfer of `bytes` to `consume`, if it arrives whole and first within about the
    /// time of `looks` at one line.
    #[inline(always)]
    pub fn receive_whole(
        &mut self,
        peer: usize,
        tag: Tag,
        bytes: usize,
        (spin_poll, looks): (SpinPoll, usize),
        consume: impl FnOnce(*const u8),
    ) -> bool {
        let link = &self.links[peer];
        if !link.unmatched.is_empty() {
            return false;
        }
        let fetch = |index| {
            cache_lines::for_each(
                payload(&link.inbox.ring, index + 1),
                spin_poll.further_bytes,
                will_read,
            )
        };
        let found = match spin_poll.further_bytes {
            0 => link.inbox.watch(looks + 1, |_| ()),
            _ => link.inbox.watch((looks >> spin_poll.halvings) + 1, fetch),
        };
        match found {
            Some((header, index)) if Header(header).is_whole(tag, bytes) => {
                self.pop(
                    peer,
                    Header(header),
                    index,
                    #[inline(always)]
                    |message| consume(message.data),
                );
                true
            }
            _ => false,
        }
    }
}
