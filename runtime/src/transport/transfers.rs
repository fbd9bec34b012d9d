//! The messages that a rank has in flight through MPI.

use std::collections::VecDeque;
use std::ffi::c_int;

use collsel_algorithms::{Protocol, Rank};
use mpi::ffi::MPI_Comm;
use slab::Slab;

use super::one_sided::{Exchange, Next, OneSided};
use super::{Message, Ticket, mismatch};
use crate::op::Scalar;
use crate::pmpi::{Batch, checked, returned};

/// Libraries move a longer message in pieces, a few for each poll.
const BULK_BYTES: usize = 64 << 10;

/// Their requests are tested all at once, and only when a transfer is asked about for a second time
/// since they last were. So a sweep over any number of transfers makes one call.
pub struct Transfers {
    comm: MPI_Comm,
    pub one_sided: Option<OneSided>,
    all: Slab<Transfer>,
    requests: Batch,
    polls: u64,
    /// The one-sided transfers that have no request active and are not done, oldest first.
    waiting: VecDeque<Ticket>,
    bulk_transfers: usize,
}

struct Transfer {
    /// How many of its requests are active.
    requests: usize,
    /// The poll after which it was last asked about.
    poll: u64,
    is_bulk: bool,
    /// The sender and the length, if this is a two-sided receive of exactly that.
    expects: Option<(Rank, usize)>,
    /// Present while a one-sided transfer is under way.
    exchange: Option<Box<Exchange>>,
}

impl Transfers {
    pub fn new(comm: MPI_Comm) -> Self {
        let (all, requests, waiting) = Default::default();
        Self { comm, one_sided: None, all, requests, polls: 0, waiting, bulk_transfers: 0 }
    }

    /// # Safety
    /// As for [`Network::start`](super::Network::start).
    #[inline]
    pub unsafe fn start(&mut self, message: Message) -> Ticket {
        let (ticket, bytes) = (self.all.vacant_key(), message.data.1.bytes());
        let mut transfer = Transfer {
            requests: 1,
            poll: self.polls,
            is_bulk: bytes > BULK_BYTES,
            expects: None,
            exchange: None,
        };
        // SAFETY: the same contract.
        unsafe {
            match &mut self.one_sided {
                Some(one_sided) if message.protocol != Protocol::Send => {
                    let (exchange, requests) = one_sided.begin(message, ticket, &mut self.requests);
                    (transfer.exchange, transfer.requests, transfer.is_bulk) =
                        (Some(exchange), requests, true);
                }
                _ => {
                    transfer.expects =
                        (!message.sends && !message.takes_less).then_some((message.peer, bytes));
                    message.post(self.comm, message.tag.0 as c_int, ticket, &mut self.requests);
                }
            }
        }
        self.bulk_transfers += usize::from(transfer.is_bulk);
        self.all.insert(transfer)
    }

    #[inline]
    pub fn test(&mut self, ticket: Ticket) -> bool {
        if !self.all[ticket].is_done() && self.all[ticket].poll == self.polls {
            self.poll();
        }
        let transfer = &mut self.all[ticket];
        transfer.poll = self.polls;
        let is_done = transfer.is_done();
        if is_done {
            self.bulk_transfers -= usize::from(self.all.remove(ticket).is_bulk);
        }
        is_done
    }

    pub fn need_polling(&self) -> bool {
        self.bulk_transfers > 0
    }

    fn poll(&mut self) {
        self.polls += 1;
        self.requests.test(|ticket, status| {
            let transfer = &mut self.all[ticket];
            transfer.requests -= 1;
            // SAFETY: it is the status of a receive of bytes.
            let count = || unsafe {
                returned(|count| checked!(PMPI_Get_count(status, Scalar::U8.handle(), count)))
            };
            match transfer.expects {
                Some((from, bytes)) if count() as usize != bytes => mismatch(from, bytes),
                _ if transfer.requests == 0 && transfer.exchange.is_some() => {
                    self.waiting.push_back(ticket)
                }
                _ => {}
            }
        });
        let Some(one_sided) = &mut self.one_sided else { return };
        self.waiting.retain(|&ticket| {
            let transfer = &mut self.all[ticket];
            let exchange = transfer.exchange.as_mut().expect("it is one-sided");
            // SAFETY: none of its requests is active, and its bytes are valid until it is done.
            match unsafe { one_sided.advance(exchange, ticket, &mut self.requests) } {
                Next::Queued => return true,
                Next::Requests(requests) => transfer.requests = requests,
                Next::Done => transfer.exchange = None,
            }
            false
        });
    }
}

impl Transfer {
    fn is_done(&self) -> bool {
        self.requests == 0 && self.exchange.is_none()
    }
}
