//! Turns a wait for a peer that has left into a failure. Only a long wait looks.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::SharedMemory;
use super::line::Word;
use super::segment::Flag;

impl SharedMemory {
    /// Makes the next sweep check that the peers that it waits for are still there.
    pub fn note_stall(&mut self) {
        self.stalled = true;
    }

    /// Tells the peers that this rank will send and receive nothing more.
    pub fn leave(&self) {
        self.segment.flag(self.index, Flag::Left).store(1, Release);
    }

    /// For a send that has found no room: fails if one of `peers` will never make any.
    #[inline]
    pub fn check_receivers(&self, peers: &[usize]) {
        if self.stalled
            && let Some(&peer) = peers.iter().find(|&&peer| self.has_left(peer))
        {
            self.deserted_by(peer);
        }
    }

    /// For a receive that has found no message: fails if `peer` will never send one.
    #[cold]
    pub(super) fn check_sender(&self, peer: usize) {
        // Its last message may have come since the receive looked.
        if self.has_left(peer) && self.links[peer].inbox.peek().is_none() {
            self.deserted_by(peer);
        }
    }

    #[cold]
    fn has_left(&self, peer: usize) -> bool {
        self.segment.flag(peer, Flag::Left).load(Acquire) != 0
    }

    fn deserted_by(&self, peer: usize) -> ! {
        let rank = self.members[peer].rank;
        panic!("collsel: deadlock: rank {rank} dropped its communicator without making this call")
    }
}
