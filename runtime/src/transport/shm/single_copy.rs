//! Transfers that the kernel copies once, from one rank's buffer straight to another's.
//!
//! ```text
//! GET    Offer ->   receiver reads    <- Taken
//! PUT    Offer ->   <- Target         sender writes, Written ->
//! split  Offer ->   <- Target         each moves a half; Written ->, <- Taken
//! ```
//!
//! Either end may be unable, as with a typed buffer. The sender then starts a stream instead of
//! making an offer, and the receiver answers an offer with `Clear`, which asks for one.

use std::io;

use collsel_algorithms::CopyMode;

use super::message::Control;
use super::{Progress, Receiving, SharedMemory, read_out};
use crate::transport::{Room, Tag};

/// The next thing that the sender has to do.
#[derive(Clone, Copy, Default)]
pub enum Offering {
    #[default]
    Offer,
    AwaitReply,
    SayWritten,
    AwaitTaken,
    /// Send a stream instead.
    Declined,
}

/// The next thing that the receiver has to do.
#[derive(Clone, Copy, Default)]
pub enum Fetching {
    /// Receive a stream, unless an offer comes in its place.
    #[default]
    AwaitOffer,
    /// Wait until fewer than `single_copy_transfers` are in flight. Only matched transfers count,
    /// so one that is deferred never waits for a rank that has not made the call.
    AwaitTurn(usize),
    SayTarget(usize),
    Read(usize),
    SayTaken,
    AwaitWritten,
}

impl SharedMemory {
    /// How a transfer of `bytes` is copied, where its algorithm asks for `wanted`.
    pub fn copy_mode(&self, wanted: Option<CopyMode>, bytes: usize) -> CopyMode {
        match wanted {
            _ if !self.single_copy || bytes <= self.parameters.inline_bytes => CopyMode::Packets,
            Some(mode) => mode,
            None if bytes >= self.parameters.single_copy_bytes => self.parameters.single_copy,
            None => CopyMode::Packets,
        }
    }

    /// Takes the sender's next step, unless the offer has been declined.
    ///
    /// # Safety
    /// `data` is valid for `bytes`, and all arguments stay the same until the send is done.
    pub unsafe fn offer(
        &mut self,
        peer: usize,
        tag: Tag,
        (data, bytes): (*const u8, usize),
        mode: CopyMode,
        state: &mut Offering,
    ) -> Option<Progress> {
        let read_bytes = receivers_share(mode, bytes);
        *state = match *state {
            Offering::Offer => {
                let offer = Control::Offer { address: data.expose_provenance(), bytes };
                if !self.links[peer].post_control(tag, offer) {
                    self.check_receivers(&[peer]);
                    return Some(Progress::Idle);
                }
                Offering::AwaitReply
            }
            Offering::AwaitReply => match self.take(peer, tag.reply(), |reply| reply.control()) {
                None => return Some(Progress::Idle),
                Some(Some(Control::Clear)) => Offering::Declined,
                Some(Some(Control::Taken)) if read_bytes == bytes => return Some(Progress::Done),
                Some(Some(Control::Target { address })) => {
                    let share = data.wrapping_add(read_bytes).cast_mut();
                    // SAFETY: the share is a part of `data`, and the receiver has checked the
                    // length of its buffer against the offer.
                    unsafe {
                        self.copy(Way::Write, peer, share, address + read_bytes, bytes - read_bytes)
                    };
                    Offering::SayWritten
                }
                Some(_) => self.mismatch(peer, bytes),
            },
            Offering::SayWritten => match self.links[peer].post_control(tag, Control::Written) {
                false => return Some(Progress::Idle),
                true if read_bytes == 0 => return Some(Progress::Done),
                true => Offering::AwaitTaken,
            },
            Offering::AwaitTaken => {
                return Some(self.expect(peer, tag.reply(), Control::Taken, bytes));
            }
            Offering::Declined => return None,
        };
        Some(Progress::Moved)
    }

    /// Takes the receiver's next step.
    ///
    /// # Safety
    /// `into` is valid for the room, and all arguments stay the same until the receive is done.
    pub unsafe fn fetch(
        &mut self,
        peer: usize,
        tag: Tag,
        (into, room): (*mut u8, Room),
        mode: CopyMode,
        (state, receiving): (&mut Fetching, &mut Receiving),
    ) -> Progress {
        let (bytes, read_bytes) = (room.bytes, receivers_share(mode, room.bytes));
        let has_room = self.copies_in_flight < self.parameters.single_copy_transfers;
        *state = match *state {
            Fetching::AwaitOffer => {
                // SAFETY: a fragment lies within the room, and is another rank's memory.
                let copy = |at, fragment, bytes| unsafe { read_out(fragment, into.add(at), bytes) };
                let mut offer = None;
                let progress =
                    self.receive_or_accept(peer, tag, room, receiving, copy, Some(&mut offer));
                let Some(address) = offer else { return progress };
                self.counters.deferred_copies += u64::from(!has_room);
                if has_room { self.admit(mode, address) } else { Fetching::AwaitTurn(address) }
            }
            Fetching::AwaitTurn(address) if has_room => self.admit(mode, address),
            Fetching::AwaitTurn(_) => return Progress::Idle,
            Fetching::SayTarget(address) => {
                let target = Control::Target { address: into.expose_provenance() };
                if !self.links[peer].post_control(tag.reply(), target) {
                    return Progress::Idle;
                }
                if read_bytes > 0 { Fetching::Read(address) } else { Fetching::AwaitWritten }
            }
            Fetching::Read(address) => {
                // SAFETY: the share is a part of `into`.
                unsafe { self.copy(Way::Read, peer, into, address, read_bytes) };
                Fetching::SayTaken
            }
            Fetching::SayTaken => match self.links[peer].post_taken(tag) {
                false => return Progress::Idle,
                true if read_bytes == bytes => return self.retire(),
                true => Fetching::AwaitWritten,
            },
            Fetching::AwaitWritten => match self.expect(peer, tag, Control::Written, bytes) {
                Progress::Done => return self.retire(),
                waiting => return waiting,
            },
        };
        Progress::Moved
    }

    fn admit(&mut self, mode: CopyMode, address: usize) -> Fetching {
        self.copies_in_flight += 1;
        if mode == CopyMode::Get { Fetching::Read(address) } else { Fetching::SayTarget(address) }
    }

    fn retire(&mut self) -> Progress {
        self.copies_in_flight -= 1;
        Progress::Done
    }

    /// [`kernel_copy`] with `peer`, whose failure ends the job.
    unsafe fn copy(&mut self, way: Way, peer: usize, local: *mut u8, remote: usize, bytes: usize) {
        let member = self.members[peer];
        // SAFETY: the same contract.
        if let Err(error) = unsafe { kernel_copy(way, member.pid, local, remote, bytes) } {
            panic!("collsel: the kernel's copy with rank {} failed: {error}", member.rank);
        }
        *match way {
            Way::Read => &mut self.counters.gets,
            Way::Write => &mut self.counters.puts,
        } += 1;
    }
}

/// How many bytes, from the start, the receiver reads. The sender writes the rest.
fn receivers_share(mode: CopyMode, bytes: usize) -> usize {
    match mode {
        CopyMode::Put => 0,
        CopyMode::Split => bytes / 2,
        CopyMode::Get | CopyMode::Packets => bytes,
    }
}

/// What is done to the other process's memory.
#[derive(Clone, Copy)]
pub enum Way {
    Read,
    Write,
}

/// Copies `bytes` between `local` and the address `remote` of process `pid`.
///
/// # Safety
/// `local` is valid for `bytes`, and so is `remote` if it is written.
pub unsafe fn kernel_copy(
    way: Way,
    pid: i32,
    local: *mut u8,
    remote: usize,
    bytes: usize,
) -> io::Result<()> {
    let call = match way {
        Way::Read => libc::process_vm_readv,
        Way::Write => libc::process_vm_writev,
    };
    // One call moves less than 2 GiB.
    let mut done = 0;
    while done < bytes {
        let rest = |start: *mut u8| libc::iovec {
            iov_base: start.wrapping_add(done).cast(),
            iov_len: bytes - done,
        };
        // SAFETY: the caller vouches for both ranges.
        match unsafe {
            call(pid, &rest(local), 1, &rest(std::ptr::without_provenance_mut(remote)), 1, 0)
        } {
            ..=0 => return Err(io::Error::last_os_error()),
            moved => done += moved as usize,
        }
    }
    Ok(())
}
