//! A rank's two transports.

use super::Progress;
use crate::network::{Network, Ticket};
use crate::shm::SharedMemory;

/// Everything that moves messages.
pub struct Wires {
    pub network: Box<dyn Network>,
    /// Absent where the rank is alone on its node, or some rank could not share memory.
    pub shm: Option<SharedMemory>,
    pub max_message_bytes: usize,
    /// See [`Stall::activity`](crate::network::Stall::activity).
    pub activity: u64,
}

impl Wires {
    /// The shared memory that a plan has routed a transfer through.
    #[inline]
    pub fn shm(&mut self) -> &mut SharedMemory {
        self.shm.as_mut().expect("a plan routes through shared memory only if there is some")
    }

    /// Calls `start` if there is no `ticket` yet, and tests the transfer otherwise.
    pub fn follow(
        &mut self,
        ticket: &mut Option<Ticket>,
        start: impl FnOnce(&mut dyn Network) -> Option<Ticket>,
    ) -> Progress {
        match *ticket {
            Some(ticket) if self.network.test(ticket) => Progress::Done,
            Some(_) => Progress::Idle,
            None => {
                *ticket = start(&mut *self.network);
                if ticket.is_some() { Progress::Moved } else { Progress::Done }
            }
        }
    }

    /// Notes that every transfer has had a turn, and says whether anything moved besides them.
    #[inline]
    pub fn end_sweep(&mut self) -> bool {
        self.shm.as_mut().is_some_and(SharedMemory::end_sweep)
    }
}
