//! Transfers by two copies: the sender writes fragments to shared memory, and the receiver copies
//! or reduces straight out of them.
//!
//! Fragments travel in packets, or in the ring itself when they are small or no packet is to be
//! had. A pair of ranks can therefore always make progress, whoever holds the packets.

use std::ptr::copy_nonoverlapping;

use super::message::{Control, Header, Kind, Parcel};
use super::segment::{MIN_INLINE_BYTES, lines_for};
use super::stack::Packet;
use super::{Progress, SharedMemory};
use crate::tag::Tag;

/// The largest element that can be reduced straight out of any fragment.
pub const MAX_STREAMED_ELEMENT_BYTES: usize = MIN_INLINE_BYTES;

/// How a transfer is cut up. Both sizes are whole numbers of elements.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    packet_bytes: usize,
    inline_bytes: usize,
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
    owes_clear: bool,
}

impl SharedMemory {
    /// The cut for fragments of about `fragment_bytes`, or of the profile's size.
    pub fn cut(&self, fragment_bytes: Option<usize>, element_bytes: usize) -> Cut {
        let unit = if element_bytes <= MAX_STREAMED_ELEMENT_BYTES { element_bytes } else { 1 };
        let wanted = fragment_bytes.unwrap_or(self.parameters.fragment_bytes);
        Cut {
            packet_bytes: wanted.min(self.parameters.packet_bytes).max(unit) / unit * unit,
            inline_bytes: self.segment.geometry.max_inline_bytes / unit * unit,
        }
    }

    /// Sends the next fragment of `data` to all of `peers`, writing a packet only once.
    ///
    /// # Safety
    /// `data` is valid for `bytes`, and all arguments stay the same until the send is done.
    #[inline]
    pub unsafe fn send(
        &mut self,
        peers: &[usize],
        tag: Tag,
        (data, bytes): (*const u8, usize),
        cut: Cut,
        state: &mut Sending,
    ) -> Progress {
        if let &[peer] = peers
            && bytes <= self.parameters.inline_bytes
            && state.asked == 0
            && !self.links[peer].outbox.is_congested()
        {
            let header = Header::new(Kind::Inline, tag, bytes, true);
            // SAFETY: the caller vouches for `data`, and the ring has room for `inline_bytes`.
            let posted = unsafe { self.links[peer].post(header, data, bytes) };
            return if posted { Progress::Done } else { Progress::Idle };
        }
        if !self.may_send(peers, tag, state) {
            return Progress::Idle;
        }
        let rest = bytes - state.sent_bytes;
        // SAFETY: what has been sent is a part of `data`.
        let sent =
            unsafe { self.send_fragment(peers, tag, data.add(state.sent_bytes), rest, bytes, cut) };
        let Some(sent) = sent else { return Progress::Idle };
        state.sent_bytes += sent;
        if sent == rest { Progress::Done } else { Progress::Moved }
    }

    /// Passes the next fragment of a transfer of `bytes` to `consume`: its offset, data and length.
    #[inline]
    pub fn receive(
        &mut self,
        peer: usize,
        tag: Tag,
        bytes: usize,
        state: &mut Receiving,
        consume: impl FnOnce(usize, *const u8, usize),
    ) -> Progress {
        if state.owes_clear {
            state.owes_clear = !self.links[peer].post_control(tag.reply(), Control::Clear);
            return if state.owes_clear { Progress::Idle } else { Progress::Moved };
        }
        let progress = self.take(peer, tag, |message| {
            let (header, offset) = (message.header, state.received_bytes);
            if let Some(control) = message.control() {
                state.owes_clear = true;
                return (control == Control::Ask).then_some(Progress::Moved);
            }
            state.received_bytes += header.bytes();
            if state.received_bytes > bytes || header.is_last() != (state.received_bytes == bytes) {
                return None;
            }
            consume(offset, message.data, header.bytes());
            Some(if header.is_last() { Progress::Done } else { Progress::Moved })
        });
        match progress {
            None => Progress::Idle,
            Some(Some(progress)) => progress,
            Some(None) => self.mismatch(peer, bytes),
        }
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

    /// Sends some of the `rest` of a transfer of `bytes`, and says how much.
    unsafe fn send_fragment(
        &mut self,
        peers: &[usize],
        tag: Tag,
        data: *const u8,
        rest: usize,
        bytes: usize,
        cut: Cut,
    ) -> Option<usize> {
        if bytes > self.parameters.inline_bytes {
            if !peers.iter().all(|&peer| self.window_is_open(peer)) {
                return None;
            }
            let may_stay = peers.len() == 1 && bytes < self.parameters.return_to_owner_bytes;
            if let Some(packet) = self.acquire(may_stay) {
                let fragment = rest.min(cut.packet_bytes);
                // SAFETY: the packet is this rank's alone, and holds `cut.packet_bytes`.
                unsafe { copy_nonoverlapping(data, self.segment.data(packet), fragment) };
                let stays = may_stay && !self.pools.is_reserved(packet);
                let header = Header::new(Kind::Parcel, tag, fragment, fragment == rest);
                self.post_parcel(peers, header, Parcel { packet, stays });
                return Some(fragment);
            }
            // A packet that these peers hold comes back when they read it; one that others hold
            // may never do.
            if peers.iter().any(|&peer| !self.links[peer].in_flight.is_empty()) {
                return None;
            }
        }
        let fragment =
            if rest <= self.segment.geometry.max_inline_bytes { rest } else { cut.inline_bytes };
        if !peers.iter().all(|&peer| self.links[peer].outbox.reserve(lines_for(fragment)).is_some())
        {
            return None;
        }
        let header = Header::new(Kind::Inline, tag, fragment, fragment == rest);
        for &peer in peers {
            // SAFETY: the fragment is a part of the rest, and its lines are reserved.
            unsafe { self.links[peer].post(header, data, fragment) };
        }
        self.counters.fragments_without_packet += u64::from(bytes > self.parameters.inline_bytes);
        Some(fragment)
    }

    /// Announces a packet to `peers`, whose windows are open.
    fn post_parcel(&mut self, peers: &[usize], header: Header, parcel: Parcel) {
        for &peer in peers {
            let link = &mut self.links[peer];
            // SAFETY: a parcel fits the one line that its header takes.
            unsafe { link.post(header, (&raw const parcel).cast(), size_of::<Parcel>()) };
            link.in_flight
                .push_back((link.outbox.written(), (!parcel.stays).then_some(parcel.packet)));
        }
        self.pools.lend(parcel.packet, peers.len());
        self.counters.packets += 1;
    }

    /// Whether another packet may go to `peer`.
    fn window_is_open(&mut self, peer: usize) -> bool {
        let window = self.parameters.window_packets;
        if self.links[peer].in_flight.len() >= window {
            self.reclaim(peer);
        }
        let link = &mut self.links[peer];
        link.in_flight.len() < window && link.outbox.reserve(1).is_some()
    }

    /// A free packet from the cheapest place that has one. One that `may_stay` with its receiver
    /// comes from the reserve only when nothing else is left.
    fn acquire(&mut self, may_stay: bool) -> Option<Packet> {
        let own = |this: &mut Self| {
            let reserved = if may_stay { None } else { this.pools.take_reserved() };
            reserved.or_else(|| this.pools.take_pooled())
        };
        own(self).or_else(|| {
            (0..self.links.len()).for_each(|peer| self.reclaim(peer));
            own(self).or_else(|| self.pools.steal()).or_else(|| self.pools.take_reserved())
        })
    }

    /// Takes back the packets that `peer` has read.
    fn reclaim(&mut self, peer: usize) {
        let link = &mut self.links[peer];
        if !link.in_flight.is_empty() {
            link.outbox.refresh();
        }
        while let Some(&(end, packet)) = link.in_flight.front()
            && link.outbox.has_read(end)
        {
            link.in_flight.pop_front();
            packet.into_iter().for_each(|packet| self.pools.was_read(packet));
        }
    }
}
