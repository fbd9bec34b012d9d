//! What the runtime has done, for tests and for diagnosis.

/// Counts on one rank since the runtime was made, over all its communicators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Packets sent.
    pub packets: u64,
    /// Those of them that bypassed the cache, since their reader was far.
    pub streamed_packets: u64,
    /// Receives that bypassed the cache, since their round wrote more than it holds.
    pub streamed_receives: u64,
    /// Packets taken from another rank's pool.
    pub steals: u64,
    /// Tries at stealing that found the other pool empty, so that the rank had to retry.
    pub failed_steals: u64,
    /// Fragments that went through the ring because no packet was to be had.
    pub fragments_without_packet: u64,
    /// Times that a receiver's credit for unmatched messages had run out, so that this rank asked
    /// before it sent.
    pub asks: u64,
    /// The most that one peer's unmatched messages have taken here.
    pub most_unmatched_bytes: usize,
    /// Single copies out of another rank's memory.
    pub gets: u64,
    /// Single copies into another rank's memory.
    pub puts: u64,
    /// Single copies that waited because `single_copy_transfers` were in flight.
    pub deferred_copies: u64,
    /// Messages that this rank fetched from another node by one-sided calls.
    pub network_gets: u64,
    /// Messages that it wrote into another node's memory.
    pub network_puts: u64,
    /// Those of both that waited because `one_sided_transfers` were in flight.
    pub queued_transfers: u64,
    /// Messages that were read straight from another rank's [`SharedBuffer`](crate::SharedBuffer).
    pub direct_reads: u64,
    /// The shared buffers that this rank maps now: its own, and those of others that it has lately
    /// read. One that has been dropped holds only addresses.
    pub mapped_allocations: usize,
    /// Rules that were passed over in planning a call, as unfit or capped.
    pub rules_passed_over: u64,
    /// Calls that had to be planned, since none before was like them.
    pub plans: u64,
}
