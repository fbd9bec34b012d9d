//! The transport inside a node.
//!
//! Every ordered pair of ranks has a [`ring`] of cache lines, which carries small messages and
//! announces larger ones. Those go through [`pool`]ed packets ([`stream`]) or are copied once by
//! the kernel ([`single_copy`]), unless they lie in the [`heap`], which the receiver can map
//! ([`zero_copy`]). A peer is named by its index among the node's ranks.

mod copy;
mod descriptors;
mod distance;
mod handshake;
mod heap;
mod holders;
mod line;
mod link;
mod message;
#[cfg(test)]
mod model;
mod packets;
mod pool;
mod presence;
mod probe;
mod ring;
mod segment;
mod single_copy;
mod spin_poll;
mod stack;
mod stream;
#[cfg(debug_assertions)]
pub mod touched;
mod zero_copy;

use std::os::fd::OwnedFd;
use std::sync::Arc;

use collsel_algorithms::Rank;
use collsel_profiles::Parameters;

pub use copy::{copy_local, read_out, stream_out};
pub use handshake::{Handshake, Member};
pub use heap::{Allocation, Heap};
pub use probe::Probe;
pub use segment::{Geometry, Segment};
pub use single_copy::{Fetching, Offering};
pub use spin_poll::SpinPoll;
pub use stream::{Cut, MAX_STREAMED_ELEMENT_BYTES, Receiving, Sending};
pub use zero_copy::Lending;

use crate::Counters;
use crate::transport::Progress;
use holders::Holders;
use link::Link;
use pool::Pools;
use zero_copy::Mappings;

/// One rank's end of its node's shared memory.
pub struct SharedMemory {
    links: Box<[Link]>,
    pools: Pools,
    pub heap: Arc<Heap>,
    mappings: Mappings,
    holders: Holders,
    segment: Arc<Segment>,
    members: Vec<Member>,
    index: usize,
    parameters: Parameters,
    single_copy: bool,
    copies_in_flight: usize,
    counters: Counters,
    sweep: u64,
    /// Whether this sweep checks that the peers that it waits for are still there.
    stalled: bool,
    /// Whether something moved that no transfer counts as its own progress.
    stirred: bool,
}

impl SharedMemory {
    /// The end of number `index` of `members`, which are in rank order.
    pub fn new(
        (segment, file): (Segment, OwnedFd),
        members: Vec<Member>,
        index: usize,
        parameters: &Parameters,
        single_copy: bool,
    ) -> Self {
        let segment = Arc::new(segment);
        Self {
            links: (0..members.len()).map(|peer| Link::new(&segment, index, peer)).collect(),
            pools: Pools::new(segment.clone(), index, parameters.reserve_packets),
            heap: Arc::new(Heap::new(file, segment.clone())),
            mappings: Mappings::default(),
            holders: Holders::new(members.len()),
            segment,
            members,
            index,
            parameters: parameters.clone(),
            single_copy,
            copies_in_flight: 0,
            counters: Counters::default(),
            sweep: 0,
            stalled: false,
            stirred: false,
        }
    }

    /// How many ranks the node has.
    pub fn ranks(&self) -> usize {
        self.members.len()
    }

    /// The peer that is `rank` of the runtime, if that is on this node.
    pub fn peer(&self, rank: Rank) -> Option<usize> {
        self.members.binary_search_by_key(&rank, |member| member.rank).ok()
    }

    /// Notes that every transfer has had a turn, and says whether anything else moved.
    #[inline]
    pub fn end_sweep(&mut self) -> bool {
        self.sweep += 1;
        self.stalled = false;
        std::mem::take(&mut self.stirred)
    }

    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Counts a receive that was written past the cache, once it is done.
    pub fn count_streamed(&mut self, progress: Progress) -> Progress {
        self.counters.streamed_receives += u64::from(progress == Progress::Done);
        progress
    }

    pub fn probe(&self) -> Option<Probe> {
        (self.index < 2).then(|| Probe::new(self.segment.clone(), self.index))
    }

    pub fn counters(&self) -> Counters {
        Counters {
            steals: self.pools.steals,
            failed_steals: self.pools.failed_steals,
            mapped_allocations: self.heap.allocations() + self.mappings.len(),
            ..self.counters
        }
    }

    #[cold]
    fn mismatch(&self, peer: usize, bytes: usize) -> ! {
        super::mismatch(self.members[peer].rank, bytes)
    }
}
