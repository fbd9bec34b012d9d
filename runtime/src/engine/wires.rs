//! A rank's two transports.

use collsel_profiles::Parameters;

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
    poll_calls: usize,
    calls_to_poll: usize,
}

impl Wires {
    pub fn new(
        network: Box<dyn Network>,
        shm: Option<SharedMemory>,
        parameters: &Parameters,
    ) -> Self {
        let Parameters { max_message_bytes, poll_calls, .. } = *parameters;
        Self { network, shm, max_message_bytes, activity: 0, poll_calls, calls_to_poll: poll_calls }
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
