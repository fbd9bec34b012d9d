//! GET and PUT between nodes, on MPI's one-sided calls.
//!
//! One end of a message is the *target*: the sender under GET, and the receiver under PUT. It attaches
//! its bytes and sends a header with their address. The other end, the *origin*, moves them and replies.
//! Where either cannot, the reply asks for a two-sided message. So neither has to know the other's
//! datatype or limits, and only transfers that both ends have started ever wait for a turn.

mod regions;

use std::ffi::c_int;
use std::sync::atomic::{Ordering::SeqCst, fence};

use collsel_algorithms::Protocol;
use collsel_profiles::Parameters;
use mpi::ffi::MPI_Comm;

use super::{Message, Ticket, mismatch};
use crate::Counters;
use crate::datatype::TypeMap;
use crate::pmpi::{Batch, Window, checked, hook, returned};
use regions::Regions;

/// A rank's windows, and the two communicators beside them.
pub struct OneSided {
    windows: Vec<Window>,
    regions: Regions,
    /// A header has the tag of its message. Replies, and the data that they ask for, are tagged by
    /// the target's ticket.
    headers: MPI_Comm,
    replies: MPI_Comm,
    /// How many more transfers this rank may have in flight as their origin.
    room: usize,
    counters: Counters,
}

/// One end of one message. It does not move, since MPI reads and writes its header and its reply.
pub struct Exchange {
    message: Message,
    stage: Stage,
    header: Header,
    reply: Reply,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Header {
    /// 0 if the bytes are not attached.
    address: usize,
    window: usize,
    bytes: usize,
    takes_less: usize,
    ticket: Ticket,
}

/// Whether the origin asks for a two-sided message.
type Reply = bool;

/// What happens once the requests so far have ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// The target has its reply.
    Answered,
    /// The origin has its header.
    Told,
    /// The same, but it has had to wait.
    Queued,
    /// The origin's buffer is read or written.
    Moved,
    Over,
}

/// What a transfer waits for.
pub enum Next {
    /// So many requests, which it has just started.
    Requests(usize),
    /// Another try.
    Queued,
    Done,
}

/// The safety of these is that of [`Network::start`](super::Network::start).
impl OneSided {
    /// Collective: see [`Window::new`].
    pub unsafe fn new(
        comm: MPI_Comm,
        (rank, size): (usize, usize),
        parameters: &Parameters,
    ) -> Result<Self, String> {
        // SAFETY: the caller keeps that contract.
        unsafe {
            let mut windows = Vec::new();
            for _ in 0..parameters.one_sided_windows {
                let window = Window::new(comm, rank, size);
                let window = window
                    .inspect_err(|_| windows.iter_mut().for_each(|it: &mut Window| it.close()))?;
                windows.push(window);
            }
            let [headers, replies] =
                [(); 2].map(|()| returned(|new| checked!(PMPI_Comm_dup(comm, new))));
            let (regions, room) = (Regions::new(windows.len()), parameters.one_sided_transfers);
            Ok(Self { windows, regions, headers, replies, room, counters: Counters::default() })
        }
    }

    /// Starts one end, and says too how many requests it has.
    #[inline(never)]
    pub unsafe fn begin(
        &mut self,
        message: Message,
        ticket: Ticket,
        requests: &mut Batch,
    ) -> (Box<Exchange>, usize) {
        let (is_target, tag) =
            (message.sends == (message.protocol == Protocol::Get), message.tag.0 as c_int);
        let stage = if is_target { Stage::Answered } else { Stage::Told };
        let mut exchange =
            Box::new(Exchange { message, stage, header: Header::default(), reply: false });
        let Exchange { message, header, reply, .. } = &mut *exchange;
        // SAFETY: see above; the exchange lives until its requests have ended.
        unsafe {
            if is_target {
                let bytes = message.data.1.bytes();
                let start = plain(message).map(<*mut u8>::expose_provenance);
                let attach = |window: usize, region: &_| self.windows[window].attach(region);
                let place =
                    start.and_then(|at| Some((at, self.regions.take(at..at + bytes, attach)?)));
                let (address, window) = place.unwrap_or_default();
                *header = Header {
                    address,
                    window,
                    bytes,
                    takes_less: message.takes_less.into(),
                    ticket,
                };
                // In the unified model this is all that `MPI_Win_sync` is for, and that call may poll.
                fence(SeqCst);
                control(message, false, reply).post(
                    self.replies,
                    reply_tag(ticket),
                    ticket,
                    requests,
                );
            }
            control(message, is_target, header).post(self.headers, tag, ticket, requests);
        }
        (exchange, 1 + usize::from(is_target))
    }

    /// Takes the next step of an exchange that has no request active.
    pub unsafe fn advance(
        &mut self,
        exchange: &mut Exchange,
        ticket: Ticket,
        requests: &mut Batch,
    ) -> Next {
        let Exchange { message, stage, header, reply } = exchange;
        let data_tag =
            reply_tag(header.ticket) + if message.protocol == Protocol::Get { 1 } else { 2 };
        // SAFETY: see above. The target keeps its bytes attached until it has the reply.
        unsafe {
            match std::mem::replace(stage, Stage::Over) {
                Stage::Answered => {
                    fence(SeqCst);
                    let region = (header.address != 0).then(|| self.regions.release(header.window));
                    region.flatten().inspect(|region| self.windows[header.window].detach(region));
                    if !*reply {
                        return Next::Done;
                    }
                    message.post(self.replies, data_tag, ticket, requests);
                }
                before @ (Stage::Told | Stage::Queued) => {
                    let bytes = agreed_bytes(message, header);
                    // Only a flush tells that a PUT has arrived, and it may block.
                    let can_move =
                        header.address != 0 && bytes > 0 && (message.may_block || !message.sends);
                    let Some(own) = plain(message).filter(|_| can_move) else {
                        *reply = true;
                        message.post(self.replies, data_tag, ticket, requests);
                        control(message, true, reply).post(
                            self.replies,
                            reply_tag(header.ticket),
                            ticket,
                            requests,
                        );
                        return Next::Requests(2);
                    };
                    if self.room == 0 {
                        self.counters.queued_transfers += u64::from(before == Stage::Told);
                        *stage = Stage::Queued;
                        return Next::Queued;
                    }
                    (self.room, *stage) = (self.room - 1, Stage::Moved);
                    self.counters.network_puts += u64::from(message.sends);
                    self.counters.network_gets += u64::from(!message.sends);
                    let theirs = (message.peer, header.address);
                    requests.add(ticket, |new| {
                        self.windows[header.window].start(message.sends, (own, bytes), theirs, new)
                    });
                }
                Stage::Moved if message.sends && !hook::may_poll() => {
                    *stage = Stage::Moved;
                    return Next::Queued;
                }
                Stage::Moved => {
                    message.sends.then(|| self.windows[header.window].flush(message.peer));
                    self.room += 1;
                    control(message, true, reply).post(
                        self.replies,
                        reply_tag(header.ticket),
                        ticket,
                        requests,
                    );
                }
                Stage::Over => return Next::Done,
            }
        }
        Next::Requests(1)
    }

    pub fn count(&self, counters: &mut Counters) {
        let Counters { network_gets, network_puts, queued_transfers, .. } = self.counters;
        *counters = Counters { network_gets, network_puts, queued_transfers, ..*counters };
    }

    /// Collective.
    pub fn close(mut self) {
        // SAFETY: all are ours, and are not used again.
        unsafe {
            self.windows.iter_mut().for_each(|window| window.close());
            [self.headers, self.replies].iter_mut().for_each(|comm| checked!(PMPI_Comm_free(comm)));
        }
    }
}

/// The two tags after it are for the data: ranks send each other that under either one's tickets.
fn reply_tag(ticket: Ticket) -> c_int {
    3 * ticket as c_int
}

/// The address of a message's bytes, if they have no gaps.
fn plain(Message { data: (base, map), .. }: &Message) -> Option<*mut u8> {
    Some(base.wrapping_offset(map.run_start()?))
}

/// A message of `value` to or from the peer of `message`.
fn control<T>(message: &Message, sends: bool, value: &mut T) -> Message {
    let data = (std::ptr::from_mut(value).cast(), TypeMap::run(size_of::<T>()));
    Message { sends, data, ..*message }
}

/// The sender's length. It panics unless the receiver takes that.
fn agreed_bytes(origin: &Message, target: &Header) -> usize {
    let own = origin.data.1.bytes();
    let (sent, room, takes_less) = match origin.sends {
        true => (own, target.bytes, target.takes_less != 0),
        false => (target.bytes, own, origin.takes_less),
    };
    if sent > room || (sent < room && !takes_less) {
        mismatch(origin.peer, own);
    }
    sent
}
