//! Where a rank gets packets, and where they go afterwards.

use std::collections::VecDeque;
use std::sync::Arc;

use super::line::{LINE_BYTES, Line};
use super::segment::{Flag, Segment};
use super::stack::{Packet, Stack};

/// One rank's view of its node's packets.
///
/// Each rank owns a reserve, which only it writes and which always comes back, and a pool, which
/// others may steal from and which takes in the packets that stay with this rank.
///
/// Long messages use the reserve in turns, so that a line is written again as late as possible. Taking
/// it out of its last reader's own cache can cost more than the copy. Short ones fetch their lines
/// ahead, and keep to a few packets, since a reader has a page fault for each that is new to it.
pub struct Pools {
    segment: Arc<Segment>,
    rank: usize,
    reserve_packets: usize,
    reserve: VecDeque<Packet>,
    /// How many packets have taken their turn.
    turns: usize,
    /// For each packet that this rank has sent and wants back: how many ranks have yet to read it.
    readers: Box<[u32]>,
    random: fastrand::Rng,
    pub steals: u64,
    pub failed_steals: u64,
}

impl Pools {
    pub fn new(segment: Arc<Segment>, rank: usize, reserve_packets: usize) -> Self {
        let geometry = segment.geometry;
        segment.populate(rank, reserve_packets);
        let mut pools = Self {
            segment,
            rank,
            reserve_packets,
            reserve: VecDeque::with_capacity(reserve_packets),
            turns: 0,
            readers: vec![0; geometry.ranks * geometry.packets_per_rank].into(),
            random: fastrand::Rng::with_seed(rank as u64),
            steals: 0,
            failed_steals: 0,
        };
        for index in (0..geometry.packets_per_rank).rev() {
            pools.return_to_owner((rank * geometry.packets_per_rank + index) as Packet);
        }
        pools
    }

    /// The packet of the reserve whose turn it is. That costs no atomic operation.
    pub fn take_oldest(&mut self) -> Option<Packet> {
        self.reserve.pop_front().inspect(|_| self.turns += 1)
    }

    /// The one that came back last.
    pub fn take_latest(&mut self) -> Option<Packet> {
        self.reserve.pop_back()
    }

    /// Where a fragment of `bytes` goes in a packet of `room`. It moves on with each lap of the
    /// reserve, so that short fragments too use all lines before any twice.
    pub fn offset(&self, bytes: usize, room: usize) -> usize {
        offset(self.turns / self.reserve_packets, bytes, room)
    }

    /// The packet that [`Self::take_latest`] will give next.
    pub fn latest(&self) -> Option<Packet> {
        self.reserve.back().copied()
    }

    /// A packet of this rank's pool.
    pub fn take_pooled(&mut self) -> Option<Packet> {
        self.pool(self.rank).pop()
    }

    /// A packet of one other rank's pool, chosen at random.
    pub fn steal(&mut self) -> Option<Packet> {
        let victim = victim(&mut self.random, self.rank, self.segment.geometry.ranks)?;
        let packet = self.pool(victim).pop();
        *if packet.is_some() { &mut self.steals } else { &mut self.failed_steals } += 1;
        packet
    }

    pub fn is_reserved(&self, packet: Packet) -> bool {
        packet as usize % self.segment.geometry.packets_per_rank < self.reserve_packets
    }

    /// Notes that `packet` goes back to its owner after `readers` calls of [`Self::was_read`].
    pub fn expect_readers(&mut self, packet: Packet, readers: usize) {
        self.readers[packet as usize] = readers as u32;
    }

    pub fn was_read(&mut self, packet: Packet) {
        self.readers[packet as usize] -= 1;
        if self.readers[packet as usize] == 0 {
            self.return_to_owner(packet);
        }
    }

    /// Puts a packet that another rank sent into this rank's pool.
    pub fn keep(&mut self, packet: Packet) {
        self.pool(self.rank).push(packet);
    }

    fn return_to_owner(&mut self, packet: Packet) {
        if self.is_reserved(packet) {
            self.reserve.push_back(packet);
        } else {
            self.pool(packet as usize / self.segment.geometry.packets_per_rank).push(packet);
        }
    }

    fn pool<'a>(&'a self, rank: usize) -> Stack<'a, Line, impl Fn(Packet) -> &'a Line> {
        Stack { top: self.segment.flag(rank, Flag::Pool), link: |packet| self.segment.link(packet) }
    }
}

fn offset(lap: usize, bytes: usize, room: usize) -> usize {
    let step = bytes.max(1).next_multiple_of(LINE_BYTES);
    lap.checked_rem(room / step).unwrap_or(0) * step
}

/// One of `ranks` other than `thief`, if there is one.
fn victim(random: &mut fastrand::Rng, thief: usize, ranks: usize) -> Option<usize> {
    (ranks > 1).then(|| (thief + random.usize(1..ranks)) % ranks)
}

#[cfg(test)]
mod tests {
    use super::super::segment::{Geometry, anonymous_file};
    use super::*;
    use std::collections::BTreeSet;
    use std::os::fd::AsFd;

    #[test]
    fn the_oldest_packets_go_round_the_reserve_and_the_latest_do_not() {
        let geometry = Geometry::new(2, &Default::default());
        let file = anonymous_file("pools", geometry.segment_bytes()).unwrap();
        let segment = Segment::map(file.as_fd(), geometry, 0).unwrap();
        let mut pools = Pools::new(segment.into(), 0, 5);
        let mut used = |take: fn(&mut Pools) -> Option<Packet>| {
            let trip = |_| take(&mut pools).inspect(|&packet| pools.return_to_owner(packet));
            BTreeSet::from_iter((0..20).filter_map(trip)).len()
        };
        assert_eq!([used(Pools::take_oldest), used(Pools::take_latest)], [5, 1]);
    }

    #[test]
    fn a_fragment_moves_through_its_packet_by_whole_lines_and_stays_inside() {
        assert_eq!([0, 1, 2, 3].map(|lap| offset(lap, 300, 1000)), [0, 320, 640, 0]);
        for (bytes, lap) in (0..=1000).flat_map(|bytes| (0..20).map(move |lap| (bytes, lap))) {
            let at = offset(lap, bytes, 1000);
            assert!(at.is_multiple_of(LINE_BYTES) && at + bytes <= 1000, "{bytes} in lap {lap}");
        }
    }

    #[test]
    fn a_thief_tries_every_pool_but_its_own() {
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(victim(&mut random, 0, 1), None);
        let victims: BTreeSet<_> = (0..200).filter_map(|_| victim(&mut random, 2, 5)).collect();
        assert_eq!(victims, BTreeSet::from([0, 1, 3, 4]));
    }
}
