//! The two rings between this rank and one peer, and matching by tag.
//!
//! There is no queue of posted receives: each transfer polls for its own tag. A message that
//! nobody claims is copied aside, which frees its lines and its packet for the messages behind it.

use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::ptr::copy_nonoverlapping;

use super::copy::copy_short;
use super::distance::Distance;
use super::line::{LINE_BYTES, Line, WORD_BYTES};
use super::message::{Control, Header, Kind, Message, Parcel};
use super::ring::{Position, Reader, Ring, Writer};
use super::segment::Segment;
use super::stack::Packet;
use super::{Progress, SharedMemory};
use crate::cache_lines::{self, will_write};
use crate::transport::Tag;

/// This rank's state for one peer.
pub struct Link {
    pub outbox: Writer<Line>,
    pub distance: Distance,
    pub inbox: Reader<Line>,
    /// The packets on their way to the peer: where each one's message ends, and the packet if it
    /// is to come back.
    pub in_flight: VecDeque<(Position, Option<Packet>)>,
    pub unmatched: VecDeque<(Header, Box<[MaybeUninit<u8>]>)>,
    unmatched_bytes: usize,
    /// A message that a transfer has found in its way, and the sweep in which it first did.
    in_the_way: Option<(Position, u64)>,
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
        let lines = self.outbox.lines_touched(header.lines());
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

    /// Tells the sender that its buffer has been read, unless the ring is full.
    pub fn post_taken(&mut self, tag: Tag) -> bool {
        self.post_control(tag.reply(), Control::Taken)
    }
}

impl SharedMemory {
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
            None if self.stalled => self.check_sender(peer),
            None => {}
        }
        None
    }

    /// Takes the next message with `tag`, which must be `control`.
    pub(super) fn expect(
        &mut self,
        peer: usize,
        tag: Tag,
        control: Control,
        bytes: usize,
    ) -> Progress {
        match self.take(peer, tag, |message| message.control() == Some(control)) {
            None => Progress::Idle,
            Some(true) => Progress::Done,
            Some(false) => self.mismatch(peer, bytes),
        }
    }

    /// Consumes the message at the head of the ring.
    #[inline(always)]
    pub(super) fn pop<R>(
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
        let data = parcel.map_or(inline, |parcel| {
            self.segment.data(parcel.packet).wrapping_add(parcel.offset as usize)
        });
        let result = consume(Message { header, data });
        inbox.release(header.lines(), parcel.is_some());
        if let Some(Parcel { packet, stays: true, .. }) = parcel {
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
}

/// Where the data of the message at line `index` starts.
#[inline]
pub fn payload(ring: &Ring<Line>, index: usize) -> *mut u8 {
    ring.lines.as_ptr().cast::<u8>().cast_mut().wrapping_add(index * LINE_BYTES + WORD_BYTES)
}
