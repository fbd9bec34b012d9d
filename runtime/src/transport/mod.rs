//! The one boundary behind which messages move: [`shm`] inside a node, and a [`Network`] between.

mod network;
mod one_sided;
mod point_to_point;
pub mod shm;
mod tag;
pub mod threads;
mod transfers;

use collsel_algorithms::{Protocol, Rank};
use collsel_profiles::Parameters;

pub use network::{Comms, Message, Network, Room, Stall, Ticket, decode, encode};
pub use point_to_point::PointToPoint;
pub use tag::{Context, Tag};

use shm::SharedMemory;

/// What came of giving something a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Idle,
    Moved,
    Done,
}

/// Everything that moves messages.
pub struct Transports {
    pub network: Box<dyn Network>,
    /// Absent where the rank is alone on its node, or some rank could not share memory.
    pub shm: Option<SharedMemory>,
    pub max_message_bytes: usize,
    pub staging_bytes: usize,
    /// What goes between nodes unless an algorithm names another, and from which length.
    pub protocol: (Protocol, usize),
    /// Whether the call that has its turn is nonblocking.
    pub is_nonblocking: bool,
    /// See [`Stall::activity`].
    pub activity: u64,
    /// How many of the library's own collectives are in flight. They move only while it is polled.
    pub native_calls: usize,
    poll_calls: usize,
    calls_to_poll: usize,
}

impl Transports {
    pub fn new(
        network: Box<dyn Network>,
        shm: Option<SharedMemory>,
        parameters: &Parameters,
    ) -> Self {
        let Parameters { max_message_bytes, staging_bytes, poll_calls, .. } = *parameters;
        Self {
            network,
            shm,
            max_message_bytes,
            staging_bytes,
            protocol: (parameters.network_protocol, parameters.one_sided_bytes),
            is_nonblocking: false,
            activity: 0,
            native_calls: 0,
            poll_calls,
            calls_to_poll: poll_calls,
        }
    }

    /// Notes that a call starts, and now and then lets MPI move.
    #[inline(always)]
    pub fn count_call(&mut self) {
        self.activity += 1;
        self.calls_to_poll -= 1;
        if self.calls_to_poll == 0 {
            self.poll();
        }
    }

    #[cold]
    fn poll(&mut self) {
        self.calls_to_poll = self.poll_calls;
        self.network.progress();
    }

    /// The shared memory that a plan has routed a transfer through.
    #[inline]
    pub fn shm(&mut self) -> &mut SharedMemory {
        self.shm.as_mut().expect("a plan routes through shared memory only if there is some")
    }

    /// Starts `message` if there is no `ticket` yet, and tests the transfer otherwise.
    ///
    /// # Safety
    /// As for [`Network::start`].
    pub unsafe fn follow(
        &mut self,
        ticket: &mut Option<Ticket>,
        message: impl FnOnce() -> Message,
    ) -> Progress {
        match *ticket {
            Some(ticket) if self.network.test(ticket) => Progress::Done,
            Some(_) => Progress::Idle,
            None => {
                // SAFETY: the same contract.
                *ticket = Some(unsafe { self.network.start(message()) });
                Progress::Moved
            }
        }
    }

    /// Notes that every transfer has had a turn, and says whether anything moved besides them.
    #[inline]
    pub fn end_sweep(&mut self) -> bool {
        self.shm.as_mut().is_some_and(SharedMemory::end_sweep)
    }
}

/// Fails because the message of `rank`, in the runtime, is not the one that this rank expects.
#[cold]
pub fn mismatch(rank: Rank, bytes: usize) -> ! {
    panic!(
        "collsel: the message of rank {rank} does not have the {bytes} bytes that this rank \
         expects; all ranks must make the same calls, in the same order, with matching lengths"
    )
}
