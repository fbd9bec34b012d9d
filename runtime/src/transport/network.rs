//! The transport between nodes, and what set-up needs before anything else works.

use std::ffi::c_int;

use collsel_algorithms::{Protocol, Rank};
use collsel_profiles::Parameters;
use mpi::ffi::MPI_Comm;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Tag;
use crate::Counters;
use crate::datatype::TypeMap;
use crate::pmpi::{Batch, Items, checked, int};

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

    /// Collective: makes `get` and `put` possible, or says why they are not. Until then they mean `send`.
    fn open_one_sided(&mut self, _parameters: &Parameters) -> Result<(), String> {
        Ok(())
    }

    /// Starts one end of a message of at most `max_message_bytes`.
    ///
    /// # Safety
    /// Its bytes stay valid until the transfer is done.
    unsafe fn start(&mut self, message: Message) -> Ticket;

    /// Adds what it has done.
    fn count(&self, _counters: &mut Counters) {}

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

/// One end of a message.
pub struct Message {
    pub sends: bool,
    pub peer: Rank,
    pub tag: Tag,
    /// An address, and the places of the bytes relative to it.
    pub data: (*mut u8, TypeMap),
    /// Whether a receive may get less than it has places for.
    pub takes_less: bool,
    /// The same at both ends.
    pub protocol: Protocol,
    /// Whether it is a blocking call's, which may wait inside the library for the peer.
    pub may_block: bool,
}

impl Message {
    /// Starts it as one of MPI's two-sided messages, whose request is `owner`'s.
    ///
    /// # Safety
    /// `comm` is live, and the bytes stay valid until the request ends.
    #[inline]
    pub(super) unsafe fn post(
        &self,
        comm: MPI_Comm,
        tag: c_int,
        owner: Ticket,
        requests: &mut Batch,
    ) {
        let Items { start, count, ref kind } = Items::of(&self.data.1);
        let (data, kind, peer) =
            (self.data.0.wrapping_offset(start).cast(), kind.committed(), int(self.peer));
        // SAFETY: the same contract, and MPI keeps the type for as long as it needs.
        unsafe {
            requests.add(owner, |new| match self.sends {
                true => checked!(PMPI_Isend(data, count, kind, peer, tag, comm, new)),
                false => checked!(PMPI_Irecv(data, count, kind, peer, tag, comm, new)),
            });
        }
    }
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
