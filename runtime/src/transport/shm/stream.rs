//! Transfers by two copies: the sender writes fragments to shared memory, and the receiver copies
//! or reduces straight out of them.
//!
//! Fragments travel in packets, or in the ring itself when they are small or no packet is to be
//! had. A pair of ranks can therefore always make progress, whoever holds the packets.

use super::message::{Control, Header, Kind};
use super::segment::MIN_INLINE_BYTES;
use super::{Progress, SharedMemory};
use crate::transport::Room;
use crate::transport::Tag;

/// The largest element that can be reduced straight out of any fragment.
pub const MAX_STREAMED_ELEMENT_BYTES: usize = MIN_INLINE_BYTES;

/// How a transfer is cut up. Both sizes are whole numbers of elements.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    packet_bytes: usize,
    inline_bytes: usize,
    /// Whether the peer sends this rank as many packets in the same round. Swapping them in an
    /// uneven exchange would drain one pool.
    pub is_exchange: bool,
}

impl Cut {
    /// The longest transfer that is not cut.
    pub fn whole_bytes(&self) -> usize {
        self.packet_bytes
    }

    /// The longest fragment.
    pub fn longest_bytes(&self) -> usize {
        self.packet_bytes.max(self.inline_bytes)
    }
}

/// How far a send has come.
#[derive(Clone, Copy, Default)]
pub struct Sending {
    sent_bytes: usize,
    /// How many peers have been asked for leave to send, and how many have given it.
    asked: usize,
    cleared: usize,
}

/// How far a receive has come.
#[derive(Clone, Copy, Default)]
pub struct Receiving {
    received_bytes: usize,
    owes: Option<Reply>,
}

/// What a receiver has yet to tell the sender.
#[derive(Clone, Copy)]
enum Reply {
    Clear,
    Taken,
}

impl SharedMemory {
    /// The cut for fragments of about `fragment_bytes`, or of the profile's size.
    pub fn cut(&self, fragment_bytes: Option<usize>, element_bytes: usize) -> Cut {
        let unit = if element_bytes <= MAX_STREAMED_ELEMENT_BYTES { element_bytes } else { 1 };
        let wanted = fragment_bytes.unwrap_or(self.parameters.fragment_bytes);
        Cut {
            packet_bytes: wanted.min(self.parameters.packet_bytes).max(unit) / unit * unit,
            inline_bytes: self.segment.geometry.max_inline_bytes / unit * unit,
            is_exchange: false,
        }
    }

    /// How many packets a transfer of `bytes` takes, with `whole_bytes` in each.
    pub fn packets(&self, bytes: usize, whole_bytes: usize) -> usize {
        if bytes > self.parameters.inline_bytes { bytes.div_ceil(whole_bytes) } else { 0 }
    }

    /// Sends the next fragment of a transfer of `bytes` to all of `peers`, writing a packet only
    /// once. When there is room for it, `data` is given its offset and length, and says where it is.
    ///
    /// # Safety
    /// What `data` gives holds the fragment, and all arguments stay the same until the send is done.
    #[inline]
    pub unsafe fn send(
        &mut self,
        peers: &[usize],
        tag: Tag,
        transfer: (impl Fn(usize, usize) -> *const u8, usize),
        cut: &Cut,
        state: &mut Sending,
    ) -> Progress {
        // SAFETY: the same contract.
        let progress = unsafe { self.send_fragment(peers, tag, transfer, cut, state) };
        if progress == Progress::Idle {
            self.check_receivers(peers);
        }
        progress
    }

    unsafe fn send_fragment(
        &mut self,
        peers: &[usize],
        tag: Tag,
        (data, bytes): (impl Fn(usize, usize) -> *const u8, usize),
        cut: &Cut,
        state: &mut Sending,
    ) -> Progress {
        if !self.may_send(peers, tag, state) {
            return Progress::Idle;
        }
        let (at, rest) = (state.sent_bytes, bytes - state.sent_bytes);
        let wants_packet = bytes > self.parameters.inline_bytes;
        let mut fragment = rest.min(cut.packet_bytes);
        let header = |kind, fragment| Header::new(kind, tag, fragment, fragment == rest);
        // SAFETY: a fragment is a part of `data`, and the cut keeps it within a packet or a ring.
        unsafe {
            if !wants_packet
                || !self.send_packet(
                    peers,
                    header(Kind::Parcel, fragment),
                    || data(at, fragment),
                    bytes,
                    cut,
                )
            {
                // A packet that these peers hold comes back when they read it; one that others
                // hold may never do.
                if wants_packet && peers.iter().any(|&peer| !self.links[peer].in_flight.is_empty())
                {
                    return Progress::Idle;
                }
                fragment = if rest <= self.segment.geometry.max_inline_bytes {
                    rest
                } else {
                    cut.inline_bytes
                };
                if !self.send_inline(peers, header(Kind::Inline, fragment), || data(at, fragment)) {
                    return Progress::Idle;
                }
                self.counters.fragments_without_packet += u64::from(wants_packet);
                self.holders.is_searched = false;
            }
        }
        state.sent_bytes += fragment;
        if fragment == rest { Progress::Done } else { Progress::Moved }
    }

    /// Sends all of `data` to all of `peers` now, or else nothing.
    ///
    /// # Safety
    /// `data` is valid for `bytes`, which are at most [`Cut::whole_bytes`].
    #[inline(always)]
    pub unsafe fn send_whole(
        &mut self,
        peers: &[usize],
        tag: Tag,
        (data, bytes): (*const u8, usize),
        cut: &Cut,
    ) -> bool {
        let header = |kind| Header::new(kind, tag, bytes, true);
        // SAFETY: the same contract, and the ring has room for `inline_bytes`.
        unsafe {
            match *peers {
                [peer] if bytes <= self.parameters.inline_bytes => {
                    let link = &mut self.links[peer];
                    !link.outbox.is_congested() && link.post(header(Kind::Inline), data, bytes)
                }
                _ if peers.iter().any(|&peer| self.links[peer].outbox.is_congested()) => false,
                _ if bytes <= self.parameters.inline_bytes => {
                    self.send_inline(peers, header(Kind::Inline), || data)
                }
                _ => self.send_packet(peers, header(Kind::Parcel), || data, bytes, cut),
            }
        }
    }

    /// Sends the fragment of `header` through the rings, unless one of them is full.
    unsafe fn send_inline(
        &mut self,
        peers: &[usize],
        header: Header,
        data: impl FnOnce() -> *const u8,
    ) -> bool {
        let has_room =
            peers.iter().all(|&peer| self.links[peer].outbox.reserve(header.lines()).is_some());
        has_room && {
            let data = data();
            // SAFETY: the caller's data has the header's length.
            peers.iter().all(|&peer| unsafe { self.links[peer].post(header, data, header.bytes()) })
        }
    }

    /// Passes the next fragment of a transfer of `bytes` to `consume`: its offset, data and length.
    /// A transfer that is lent is one fragment.
    #[inline]
    pub fn receive(
        &mut self,
        peer: usize,
        tag: Tag,
        room: Room,
        state: &mut Receiving,
        consume: impl Fn(usize, *const u8, usize),
    ) -> Progress {
        self.receive_or_accept(peer, tag, room, state, consume, None)
    }

    /// The same. With a place for its address, an `offer` of a single copy is not declined.
    #[inline]
    pub(super) fn receive_or_accept(
        &mut self,
        peer: usize,
        tag: Tag,
        Room { bytes, takes_less }: Room,
        state: &mut Receiving,
        consume: impl Fn(usize, *const u8, usize),
        offer: Option<&mut Option<usize>>,
    ) -> Progress {
        if let Some(reply) = state.owes {
            return self.reply(peer, tag, reply, state).unwrap_or(Progress::Idle);
        }
        let mut control = None;
        let progress = self.take(peer, tag, |message| {
            let (header, offset) = (message.header, state.received_bytes);
            if header.is(Kind::Control) {
                control = message.control();
                return None;
            }
            state.received_bytes += header.bytes();
            let fits = match header.is_last() {
                true if takes_less => state.received_bytes <= bytes,
                true => state.received_bytes == bytes,
                false => state.received_bytes < bytes,
            };
            if !fits {
                return None;
            }
            consume(offset, message.data, header.bytes());
            Some(if header.is_last() { Progress::Done } else { Progress::Moved })
        });
        let reply = match (progress, control) {
            (None, _) => return Progress::Idle,
            (Some(Some(progress)), _) => return progress,
            (_, Some(Control::Ask)) => Reply::Clear,
            (_, Some(Control::Offer { address, bytes: offered })) => match offer {
                Some(accepted) if offered == bytes => {
                    *accepted = Some(address);
                    return Progress::Moved;
                }
                _ => Reply::Clear,
            },
            (_, Some(Control::Lent(loan))) => {
                consume(0, self.borrow(peer, loan, bytes), bytes);
                Reply::Taken
            }
            _ => self.mismatch(peer, bytes),
        };
        self.reply(peer, tag, reply, state).unwrap_or(Progress::Moved)
    }

    /// Sends `reply`, or owes it if the ring is full.
    fn reply(
        &mut self,
        peer: usize,
        tag: Tag,
        reply: Reply,
        state: &mut Receiving,
    ) -> Option<Progress> {
        let (is_sent, progress) = match reply {
            Reply::Clear => {
                (self.links[peer].post_control(tag.reply(), Control::Clear), Progress::Moved)
            }
            Reply::Taken => (self.links[peer].post_taken(tag), Progress::Done),
        };
        state.owes = (!is_sent).then_some(reply);
        is_sent.then_some(progress)
    }

    /// Whether `peers` have credit left for unmatched messages, or have all started to receive.
    fn may_send(&mut self, peers: &[usize], tag: Tag, state: &mut Sending) -> bool {
        let mut still_congested = |peer: &usize| {
            let outbox = &mut self.links[*peer].outbox;
            outbox.is_congested() && {
                outbox.refresh();
                outbox.is_congested()
            }
        };
        if state.asked == 0 && !peers.iter().any(&mut still_congested) {
            return true;
        }
        while let Some(&peer) = peers.get(state.asked)
            && self.links[peer].post_control(tag, Control::Ask)
        {
            state.asked += 1;
            self.counters.asks += 1;
            self.stirred = true;
        }
        while state.cleared < state.asked
            && self.take(peers[state.cleared], tag.reply(), |_| ()).is_some()
        {
            state.cleared += 1;
        }
        state.cleared == peers.len()
    }
}
