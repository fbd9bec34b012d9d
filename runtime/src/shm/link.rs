//! The two rings between this rank and one peer, and matching by tag.
//!
//! There is no queue of posted receives: each transfer polls for its own tag. A message that
//! nobody claims is copied aside, which frees its lines and its packet for the messages behind it.

use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::ptr::copy_nonoverlapping;
use std::sync::atomic::Ordering::Acquire;

use super::SharedMemory;
use super::copy::copy_short;
use super::distance::Distance;
use super::line::{LINE_BYTES, Line, WORD_BYTES, Word};
use super::message::{Control, Header, Kind, Message, Parcel};
use super::ring::{Position, Reader, Ring, Writer};
use super::segment::{Flag, Segment, lines_for};
use super::stack::Packet;
use crate::cache_lines::{self, will_read, will_write};
use crate::tag::Tag;

/// This rank's state for one peer.
pub struct Link {
    pub outbox: Writer<Line>,
    pub distance: Distance,
    inbox: Reader<Line>,
    /// The packets on their way to the peer: where each one's message ends, and the packet if it
    /// is to come back.
    pub in_flight: VecDeque<(Position, Option<Packet>)>,
    unmatched: VecDeque<(Header, Box<[MaybeUninit<u8>]>)>,
    unmatched_bytes: usize,
    /// A message that a transfer has found in its way, and the sweep in which it first did.
    in_the_way: Option<(Position, u64)>,
}

/// How a rank watches for a message.
#[derive(Clone, Copy)]
pub struct Vigil {
    /// What it asks for at each look, besides the first line.
    further_bytes: usize,
    /// How often the number of looks is halved to make up for that.
    halvings: u32,
}

impl Link {
    pub fn new(segment: &Segment, rank: usize, peer: usize) -> Self {
        Self {
            outbox: Writer::new(segment.ring(rank, peer)),
            inbox: Reader::new(segment.ring(peer, rank)),
            distance: Distance::default(),
            in_flight: VecDeque::new(),
            unmatched: VecDeque::new(),
            unmatched_bytes: 0,
            in_the_way: None,
        }
    }

    /// Sends a message, unless the ring is full.
    ///
    /// # Safety
    /// `data` is valid for `bytes`, which fit the lines that `header` takes.
    #[inline(always)]
    pub unsafe fn post(&mut self, header: Header, data: *const u8, bytes: usize) -> bool {
        const FIRST: usize = LINE_BYTES - WORD_BYTES;
        let Some(index) = self.outbox.reserve(header.lines()) else { return false };
        let into = payload(&self.outbox.ring, index);
        // SAFETY: the reserved lines are this rank's until they are published.
        unsafe {
            if bytes > FIRST {
                // The peer is polling the first line, so that is written last and in one go.
                copy_nonoverlapping(data.add(FIRST), into.add(FIRST), bytes - FIRST);
                copy_nonoverlapping(data, into, FIRST);
            } else {
                copy_short(data, into, bytes);
            }
        }
        self.outbox.publish(header.0, header.lines());
        // Taking the next lines from the peer's cache now spares a message like this one the trip.
        let lines = if header.lines() == 1 { 1 } else { header.lines() as usize + 1 };
        cache_lines::for_each(
            payload(&self.outbox.ring, self.outbox.next_index()),
            lines * LINE_BYTES,
            will_write,
        );
        true
    }

    /// Sends a step of a handshake, unless the ring is full.
    pub fn post_control(&mut self, tag: Tag, control: Control) -> bool {
        let header = Header::new(Kind::Control, tag, size_of::<Control>(), false);
        // SAFETY: the data is `control`, and the header has its size.
        unsafe { self.post(header, (&raw const control).cast(), size_of::<Control>()) }
    }
}

impl SharedMemory {
    /// How to wait for a transfer of `bytes`. In an exchange, this rank has just sent the like.
    ///
    /// Asking for all of a message's lines at each look makes them arrive together. But it takes
    /// them from a sender that is still writing, which pays only if that is soon over.
    pub fn vigil(&self, bytes: usize, is_exchange: bool) -> Vigil {
        /// The most lines that a sender writes within one line's trip.
        const QUICK_LINES: u32 = 5;
        let is_inline = bytes <= self.parameters.inline_bytes;
        let lines =
            Some(lines_for(bytes)).filter(|&it| is_inline && (is_exchange || it <= QUICK_LINES));
        let lines = lines.unwrap_or(1);
        Vigil { further_bytes: (lines - 1) as usize * LINE_BYTES, halvings: lines.ilog2() }
    }

    /// Passes a transfer of `bytes` to `consume`, if it arrives whole and first within about the
    /// time of `looks` at one line.
    #[inline(always)]
    pub fn receive_whole(
        &mut self,
        peer: usize,
        tag: Tag,
        bytes: usize,
        (vigil, looks): (Vigil, usize),
        consume: impl FnOnce(*const u8),
    ) -> bool {
        let link = &self.links[peer];
        if !link.unmatched.is_empty() {
            return false;
        }
        let fetch = |index| {
            cache_lines::for_each(
                payload(&link.inbox.ring, index + 1),
                vigil.further_bytes,
                will_read,
            )
        };
        let found = match vigil.further_bytes {
            0 => link.inbox.watch(looks + 1, |_| ()),
            _ => link.inbox.watch((looks >> vigil.halvings) + 1, fetch),
        };
        match found {
            Some((header, index)) if Header(header).is_whole(tag, bytes) => {
                self.pop(peer, Header(header), index, |message| consume(message.data));
                true
            }
            _ => false,
        }
    }

    /// Passes the oldest message from `peer` with `tag` to `consume`, if there is one.
    #[inline]
    pub(super) fn take<R>(
        &mut self,
        peer: usize,
        tag: Tag,
        consume: impl FnOnce(Message) -> R,
    ) -> Option<R> {
        let link = &self.links[peer];
        if !link.unmatched.is_empty()
            && let Some((header, data)) = self.take_unmatched(peer, tag)
        {
            return Some(consume(Message { header, data: data.as_ptr().cast() }));
        }
        match self.links[peer].inbox.peek() {
            Some((header, index)) if Header(header).tag() == tag => {
                return Some(self.pop(peer, Header(header), index, consume));
            }
            Some(_) => self.clear_the_way(peer, tag),
            None if self.stalled => self.check_presence(peer),
            None => {}
        }
        None
    }

    /// Consumes the message at the head of the ring.
    #[inline(always)]
    fn pop<R>(
        &mut self,
        peer: usize,
        header: Header,
        index: usize,
        consume: impl FnOnce(Message) -> R,
    ) -> R {
        let inbox = &mut self.links[peer].inbox;
        let inline = payload(&inbox.ring, index);
        // SAFETY: the sender of a message of this kind wrote a `Parcel` as its data.
        let parcel = header.is(Kind::Parcel).then(|| unsafe { inline.cast::<Parcel>().read() });
        let data = parcel.map_or(inline, |parcel| self.segment.data(parcel.packet));
        let result = consume(Message { header, data });
        inbox.release(header.lines(), parcel.is_some());
        if let Some(Parcel { packet, stays: true }) = parcel {
            self.pools.keep(packet);
        }
        result
    }

    /// Copies aside the messages ahead of the first with `tag`, once every other transfer has had
    /// a turn at them. Those that are claimed in time are then never copied twice.
    #[cold]
    fn clear_the_way(&mut self, peer: usize, tag: Tag) {
        let link = &mut self.links[peer];
        match link.in_the_way {
            Some((position, sweep)) if position == link.inbox.read() => {
                if self.sweep < sweep + 2 {
                    return;
                }
            }
            _ => return link.in_the_way = Some((link.inbox.read(), self.sweep)),
        }
        while let Some((header, index)) = self.links[peer].inbox.peek()
            && Header(header).tag() != tag
        {
            let header = Header(header);
            let link = &mut self.links[peer];
            link.unmatched_bytes += header.bytes() + LINE_BYTES;
            link.inbox.set_congested(link.unmatched_bytes > self.parameters.unmatched_bytes);
            let peak = &mut self.counters.most_unmatched_bytes;
            *peak = link.unmatched_bytes.max(*peak);
            let data = self.pop(peer, header, index, |message| {
                // SAFETY: a message's data has the length in its header.
                unsafe { std::slice::from_raw_parts(message.data.cast(), header.bytes()) }.into()
            });
            self.links[peer].unmatched.push_back((header, data));
        }
        self.stirred = true;
    }

    #[cold]
    fn take_unmatched(
        &mut self,
        peer: usize,
        tag: Tag,
    ) -> Option<(Header, Box<[MaybeUninit<u8>]>)> {
        let link = &mut self.links[peer];
        let index = link.unmatched.iter().position(|(header, _)| header.tag() == tag)?;
        let (header, data) = link.unmatched.remove(index)?;
        link.unmatched_bytes -= header.bytes() + LINE_BYTES;
        link.inbox.set_congested(link.unmatched_bytes > self.parameters.unmatched_bytes);
        Some((header, data))
    }

    /// Fails, rather than waiting for ever, if `peer` will send nothing more.
    #[cold]
    fn check_presence(&self, peer: usize) {
        let left = self.segment.flag(peer, Flag::Left).load(Acquire) != 0;
        assert!(
            !left || self.links[peer].inbox.peek().is_some(),
            "collsel: deadlock: rank {} dropped its communicator without making this call",
            self.members[peer].rank
        );
    }
}

/// Where the data of the message at line `index` starts.
#[inline]
fn payload(ring: &Ring<Line>, index: usize) -> *mut u8 {
    ring.lines.as_ptr().cast::<u8>().cast_mut().wrapping_add(index * LINE_BYTES + WORD_BYTES)
}
