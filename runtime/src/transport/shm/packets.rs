//! A packet's round trip: taken, written, announced, and taken back.

use super::SharedMemory;
use super::copy::{Stores, write_in};
use super::message::{Header, Parcel};
use super::stack::Packet;
use super::stream::Cut;
use crate::cache_lines::{self, will_write};

/// How many earlier receivers one search for a packet asks, however many ranks there are.
const RECALLS: usize = 4;

/// Where a fragment's packet comes from, if there is one there.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// For a packet that may stay with its receiver.
    Pool,
    /// The reserve's latest, for a short message.
    Latest,
    /// The reserve's oldest.
    Oldest,
}

impl SharedMemory {
    /// Sends the fragment of `header`, of a transfer of `bytes`, unless a peer's window is shut or
    /// no packet is to be had.
    ///
    /// # Safety
    /// What `data` gives has the header's length, which a packet holds.
    pub(super) unsafe fn send_packet(
        &mut self,
        peers: &[usize],
        header: Header,
        data: impl FnOnce() -> *const u8,
        bytes: usize,
        cut: &Cut,
    ) -> bool {
        if !peers.iter().all(|&peer| self.window_is_open(peer)) {
            return false;
        }
        let is_swapped = cut.is_exchange && self.parameters.swap_packets;
        let may_stay =
            peers.len() == 1 && (is_swapped || bytes < self.parameters.return_to_owner_bytes);
        let source = match () {
            () if may_stay => Source::Pool,
            () if bytes < self.parameters.streaming_bytes => Source::Latest,
            () => Source::Oldest,
        };
        let Some(packet) = self.acquire(peers, source) else { return false };
        // A packet that stays is in its next writer's cache, and a short one is fetched ahead.
        let offset = match source {
            Source::Pool | Source::Latest => 0,
            Source::Oldest => self.pools.offset(header.bytes(), self.parameters.packet_bytes),
        };
        let stays = may_stay && !self.pools.is_reserved(packet);
        let parcel = Parcel { packet, offset: offset as u32, stays };
        let is_far = || peers.iter().any(|&peer| self.links[peer].distance.is_far());
        let stores = if source == Source::Oldest && is_far() {
            Stores::Streaming
        } else if header.bytes() >= self.parameters.string_move_bytes {
            Stores::StringMove
        } else {
            Stores::Cached
        };
        // SAFETY: the packet is this rank's alone, and the caller vouches for the length.
        unsafe { write_in(data(), self.segment.data(packet).add(offset), header.bytes(), stores) };

        for &peer in peers {
            let link = &mut self.links[peer];
            // SAFETY: a parcel fits the one line that its header takes, and the window has room.
            unsafe { link.post(header, (&raw const parcel).cast(), size_of::<Parcel>()) };
            link.in_flight.push_back((link.outbox.written(), (!parcel.stays).then_some(packet)));
            if !parcel.stays {
                self.holders.add(peer);
            }
        }
        self.pools.expect_readers(packet, peers.len());
        self.counters.packets += 1;
        self.counters.streamed_packets += u64::from(stores == Stores::Streaming);

        // While the peers read this one, there is time to get ready for another like it.
        if header.is_last()
            && peers.iter().all(|&peer| self.window_is_open(peer))
            && let Some(next) = self.pools.latest().filter(|_| source == Source::Latest)
        {
            cache_lines::for_each(self.segment.data(next), header.bytes(), will_write);
        }
        true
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

    /// A free packet from the cheapest place that has one. Ranks other than `peers` are tried
    /// once for each fragment, so a sender that has to wait polls only those that it sends to.
    fn acquire(&mut self, peers: &[usize], source: Source) -> Option<Packet> {
        let packet = self.take_own(source).or_else(|| {
            peers.iter().for_each(|&peer| self.reclaim(peer));
            let own = self.take_own(source);
            own.or_else(|| self.search(source)).or_else(|| self.pools.take_oldest())
        });
        self.holders.is_searched = packet.is_none();
        packet
    }

    fn take_own(&mut self, source: Source) -> Option<Packet> {
        let reserved = match source {
            Source::Pool => None,
            Source::Latest => self.pools.take_latest(),
            Source::Oldest => self.pools.take_oldest(),
        };
        reserved.or_else(|| self.pools.take_pooled())
    }

    /// Asks the ranks that have had this one's packets for longest, and then steals.
    fn search(&mut self, source: Source) -> Option<Packet> {
        if self.holders.is_searched {
            return None;
        }
        for _ in 0..RECALLS {
            let Some(peer) = self.holders.take_oldest() else { break };
            self.reclaim(peer);
            if self.links[peer].in_flight.iter().any(|(_, packet)| packet.is_some()) {
                self.holders.add(peer);
            }
            if let Some(packet) = self.take_own(source) {
                return Some(packet);
            }
        }
        self.pools.steal()
    }

    /// Takes back the packets that `peer` has read.
    fn reclaim(&mut self, peer: usize) {
        let link = &mut self.links[peer];
        if link.in_flight.is_empty() {
            return;
        }
        let (before, outbox) = (link.outbox.receipt(), &mut link.outbox);
        link.distance.measure(self.parameters.far_ns, || {
            outbox.refresh();
            outbox.receipt() != before
        });
        while let Some(&(end, packet)) = link.in_flight.front()
            && link.outbox.has_read(end)
        {
            link.in_flight.pop_front();
            packet.into_iter().for_each(|packet| self.pools.was_read(packet));
        }
    }
}
