//! Where a rank gets packets, and where they go afterwards.

use std::sync::Arc;

use super::line::Line;
use super::segment::{Flag, Segment};
use super::stack::{Packet, Stack};

/// One rank's view of its node's packets.
///
/// Each rank owns a reserve, which only it writes and which always comes back, and a pool, which
/// others may steal from and which takes in the packets that stay with this rank.
pub struct Pools {
    segment: Arc<Segment>,
    rank: usize,
    reserve_packets: usize,
    reserve: Vec<Packet>,
    /// For each packet that this rank has sent and wants back: how many ranks have yet to read it.
    readers: Box<[u32]>,
    random: fastrand::Rng,
    pub steals: u64,
    pub failed_steals: u64,
}

impl Pools {
    pub fn new(segment: Arc<Segment>, rank: usize, reserve_packets: usize) -> Self {
        let geometry = segment.geometry;
        let mut pools = Self {
            segment,
            rank,
            reserve_packets,
            reserve: Vec::with_capacity(reserve_packets),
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

    /// A packet of the reserve, which costs no atomic operation.
    pub fn take_reserved(&mut self) -> Option<Packet> {
        self.reserve.pop()
    }

    /// The packet that [`Self::take_reserved`] will give next.
    pub fn next_reserved(&self) -> Option<Packet> {
        self.reserve.last().copied()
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
            self.reserve.push(packet);
        } else {
            self.pool(packet as usize / self.segment.geometry.packets_per_rank).push(packet);
        }
    }

    fn pool<'a>(&'a self, rank: usize) -> Stack<'a, Line, impl Fn(Packet) -> &'a Line> {
        Stack { top: self.segment.flag(rank, Flag::Pool), link: |packet| self.segment.link(packet) }
    }
}

/// One of `ranks` other than `thief`, if there is one.
fn victim(random: &mut fastrand::Rng, thief: usize, ranks: usize) -> Option<usize> {
    (ranks > 1).then(|| (thief + random.usize(1..ranks)) % ranks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn a_thief_tries_every_pool_but_its_own() {
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(victim(&mut random, 0, 1), None);
        let victims: BTreeSet<_> = (0..200).filter_map(|_| victim(&mut random, 2, 5)).collect();
        assert_eq!(victims, BTreeSet::from([0, 1, 3, 4]));
    }
}
