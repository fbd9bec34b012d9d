//! Transfers out of the [heap](super::heap), which the receiver copies or reduces from where they lie.
//!
//! ```text
//! Lent ->   receiver reads   <- Taken
//! ```
//!
//! The sender alone decides, by the address of its data, and a receiver takes a loan in place of
//! packets or an offer. So no plan depends on where any rank's buffers are. The sender's data stays
//! unchanged until it is taken, as the checker proves of every send.
//!
//! Far peers get no loans. They read another's cache slowly, and the sender then has to take each
//! line back before it can write again.

use rustc_hash::FxHashMap;
use rustix::mm::ProtFlags;

use super::heap::{Mapping, Stretch};
use super::message::{Control, Loan};
use super::{Progress, SharedMemory};
use crate::transport::Tag;

/// A rank maps at most this many of its peers' allocations for each of them, and then starts anew.
const MAPPINGS_PER_PEER: usize = 16;

/// The peers' allocations that this rank has lately used.
pub type Mappings = FxHashMap<Stretch, Mapping>;

/// How many peers have been told of a loan, and how many have taken it.
#[derive(Clone, Copy, Default)]
pub struct Lending {
    told: u32,
    taken: u32,
    /// Whether the message has started on another way.
    is_declined: bool,
}

impl SharedMemory {
    /// The shortest message that is lent if it lies in the heap.
    pub fn direct_read_bytes(&self) -> usize {
        self.parameters.direct_read_bytes
    }

    /// Whether a message of `data` is one to [`lend`](Self::lend).
    #[inline]
    pub fn lends(&self, peers: &[usize], (data, bytes): (*const u8, usize)) -> bool {
        self.may_lend(bytes) && self.are_near(peers) && self.loan(data, bytes).is_some()
    }

    /// Takes the sender's next step, unless the message has to travel another way. The answer to
    /// that is the same throughout a transfer.
    #[inline]
    pub fn lend(
        &mut self,
        peers: &[usize],
        tag: Tag,
        (data, bytes): (*const u8, usize),
        state: &mut Lending,
    ) -> Option<Progress> {
        state.is_declined =
            state.is_declined || (state.told == 0 && !self.lends(peers, (data, bytes)));
        (!state.is_declined).then(|| self.step_loan(peers, tag, (data, bytes), state))
    }

    /// Where this rank can read the `bytes` that `peer` has lent, until it says they are taken.
    pub(super) fn borrow(&mut self, peer: usize, loan: Loan, bytes: usize) -> *const u8 {
        if loan.bytes != bytes {
            self.mismatch(peer, bytes);
        }
        self.counters.direct_reads += 1;
        if !self.mappings.contains_key(&loan.stretch) {
            if self.mappings.len() >= MAPPINGS_PER_PEER * self.ranks() {
                self.mappings.clear();
            }
            let mapping = self.heap.map(loan.stretch, ProtFlags::READ).unwrap_or_else(|error| {
                panic!("collsel: cannot map a buffer of rank {}: {error}", self.members[peer].rank)
            });
            self.mappings.insert(loan.stretch, mapping);
        }
        self.mappings[&loan.stretch].start.wrapping_add(loan.offset)
    }

    #[inline]
    fn may_lend(&self, bytes: usize) -> bool {
        bytes >= self.parameters.direct_read_bytes && self.heap.allocations() > 0
    }

    #[inline(never)]
    fn are_near(&self, peers: &[usize]) -> bool {
        !peers.iter().any(|&peer| self.links[peer].distance.is_far())
    }

    #[inline(never)]
    fn step_loan(
        &mut self,
        peers: &[usize],
        tag: Tag,
        (data, bytes): (*const u8, usize),
        state: &mut Lending,
    ) -> Progress {
        let mut progress = Progress::Idle;
        if (state.told as usize) < peers.len() {
            let lent = Control::Lent(self.loan(data, bytes).expect("a buffer outlives its call"));
            while let Some(&peer) = peers.get(state.told as usize)
                && self.links[peer].post_control(tag, lent)
            {
                state.told += 1;
                progress = Progress::Moved;
            }
            if progress == Progress::Moved {
                return progress;
            }
            self.check_receivers(&peers[state.told as usize..]);
        }
        while state.taken < state.told {
            let peer = peers[state.taken as usize];
            let link = &mut self.links[peer];
            link.distance.measure(self.parameters.far_ns, || link.inbox.peek().is_some());
            if self.expect(peer, tag.reply(), Control::Taken, bytes) != Progress::Done {
                break;
            }
            state.taken += 1;
            progress = Progress::Moved;
        }
        if state.taken as usize == peers.len() { Progress::Done } else { progress }
    }

    #[inline(never)]
    fn loan(&self, data: *const u8, bytes: usize) -> Option<Loan> {
        let (stretch, offset) = self.heap.find(data.addr()..data.addr() + bytes)?;
        Some(Loan { stretch, offset, bytes })
    }
}
