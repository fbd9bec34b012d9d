//! The transport between nodes, and what set-up needs before anything else works.

use collsel_algorithms::Rank;
use mpi::ffi::MPI_Comm;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Tag;
use crate::datatype::TypeMap;

/// Names a transfer until [`Network::test`] has found it done.
pub type Ticket = usize;

/// What carries messages between the ranks of a runtime: MPI, or mailboxes between threads.
///
/// A failure panics, which ends the job by way of [`Network::abort`].
pub trait Network: Send {
    fn rank(&self) -> Rank;

    /// The lowest rank on this rank's node.
    fn node(&self) -> usize;

    /// The largest tag that a message may have.
    fn tag_upper_bound(&self) -> usize;

    /// Collective: every rank's `bytes` on rank 0, and nothing elsewhere.
    fn gather(&mut self, bytes: Vec<u8>) -> Vec<Vec<u8>>;

    /// Collective, and called once: the `bytes` of each rank on this node, in order. All are as long.
    fn share_on_node(&mut self, bytes: Vec<u8>) -> Vec<Vec<u8>>;

    /// Collective: rank 0's `bytes`.
    fn broadcast(&mut self, bytes: Vec<u8>) -> Vec<u8>;

    /// Collective: the least of all ranks' values.
    fn least(&mut self, value: i64) -> i64;

    /// Starts a send of at most `max_message_bytes`, which lie at these places from an address.
    ///
    /// # Safety
    /// They stay valid until the transfer is done.
    unsafe fn send(&mut self, to: Rank, tag: Tag, data: (*mut u8, TypeMap)) -> Ticket;

    /// Starts a receive of as many bytes as there are places or, if it `takes_less`, of up to that.
    ///
    /// # Safety
    /// As for [`Self::send`].
    unsafe fn receive(
        &mut self,
        from: Rank,
        tag: Tag,
        into: (*mut u8, TypeMap),
        takes_less: bool,
    ) -> Ticket;

    /// Its MPI communicators, if it has any.
    fn comms(&self) -> Option<Comms>;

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

/// Private communicators of the MPI library, whose errors are returned.
#[derive(Clone, Copy)]
pub struct Comms {
    /// All ranks of the runtime.
    pub all: MPI_Comm,
    /// This rank alone.
    pub alone: MPI_Comm,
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

/// A value as a message of set-up.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("all ranks must run the same version of collsel")
}
