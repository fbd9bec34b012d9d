//! The transport between nodes, and what set-up needs before anything else works.

pub mod mpi;

use collsel_algorithms::{Collective, Extent, Problem, Rank};

use crate::engine::Operands;
use crate::tag::Tag;

/// Names a transfer until [`Network::test`] has found it done.
pub type Ticket = usize;

/// What carries messages between the ranks of a runtime: MPI, or mailboxes between threads.
///
/// A failure panics, which ends the job by way of [`Network::abort`].
pub trait Network: Send {
    fn rank(&self) -> Rank;

    fn size(&self) -> usize;

    /// The lowest rank on this rank's node.
    fn node(&self) -> usize;

    /// The largest tag that a message may have.
    fn tag_upper_bound(&self) -> usize;

    /// Collective: every rank's `bytes` on rank 0, and nothing elsewhere.
    fn gather(&mut self, bytes: Vec<u8>) -> Vec<Vec<u8>>;

    /// Collective: rank 0's `bytes`.
    fn broadcast(&mut self, bytes: Vec<u8>) -> Vec<u8>;

    /// Collective: the least of all ranks' values.
    fn least(&mut self, value: i64) -> i64;

    /// Starts a send of at most `max_message_bytes`.
    ///
    /// # Safety
    /// `data` stays valid for `bytes` until the transfer is done.
    unsafe fn send(&mut self, to: Rank, tag: Tag, data: *const u8, bytes: usize) -> Ticket;

    /// Starts a receive.
    ///
    /// # Safety
    /// `into` stays valid for the room's bytes until the transfer is done.
    unsafe fn receive(&mut self, from: Rank, tag: Tag, into: *mut u8, room: Room) -> Ticket;

    /// Whether there is an MPI library to take [`Network::native`] calls.
    fn has_native(&self) -> bool;

    /// Calls the MPI library's own collective. A `polled` one may return a ticket.
    ///
    /// # Safety
    /// The problem is one that `native` fits. The operands are its own, and stay valid until it is done.
    unsafe fn native(
        &mut self,
        problem: &Problem,
        operands: &Operands,
        polled: bool,
    ) -> Option<Ticket>;

    fn test(&mut self, ticket: Ticket) -> bool;

    /// Lets messages move that are not collsel's, or not this call's.
    fn progress(&mut self);

    /// Whether a transfer is in flight that moves only as fast as it is polled.
    fn needs_polling(&self) -> bool;

    /// Hears, again and again, that this rank is in a long wait.
    fn stalled(&mut self, _stall: Stall) {}

    /// Ends the job. If it returns, no rank touches this one's memory any more.
    fn abort(&mut self);

    /// False once the program has finalised MPI.
    fn is_open(&self) -> bool {
        true
    }

    /// Gives back the library's resources. No other call follows.
    fn close(&mut self) {}
}

/// The length that a receive expects.
#[derive(Clone, Copy)]
pub struct Room {
    pub bytes: usize,
    /// Whether a shorter message will do.
    pub takes_less: bool,
}

/// What tells a long wait from a deadlock.
#[derive(Clone, Copy)]
pub struct Stall {
    /// A number that changes whenever this rank gets anything done.
    pub activity: u64,
    /// Whether something other than a message can end the wait: a thread or a poll function.
    pub open_ended: bool,
}

/// The longest buffer of any of `size` ranks; `None` where other ranks have displacements that this
/// one does not know, so that no rank can tell that all fit MPI's `int`.
pub fn largest_buffer_bytes(problem: &Problem, size: usize) -> Option<usize> {
    use Collective::*;
    match (problem.collective, &problem.extent) {
        (Allgatherv | Alltoallv | Alltoallw | Gatherv | Scatterv, _) => None,
        (_, Extent::Varying { send, .. }) => Some(send.iter().map(|block| block.bytes).sum()),
        (Bcast | Reduce | Allreduce | Scan | Exscan, Extent::Even(bytes)) => Some(*bytes),
        (_, Extent::Even(bytes)) => Some(bytes.saturating_mul(size)),
    }
}
