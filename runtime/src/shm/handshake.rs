//! How the ranks of a node come to share memory, and prove it.
//!
//! MPI's word that ranks share a node is not enough: they may be in separate containers, where a
//! path or a process id means something else. So the node's first rank makes an anonymous file and
//! passes it over abstract sockets. Neither has a name in any file system, so nothing can be left
//! behind. The file, and each process id, must then show a secret that travelled through MPI.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::fs::{MemfdFlags, ftruncate, memfd_create};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize};

use super::line::Word;
use super::segment::{Flag, Geometry, Segment};
use super::single_copy::{Way, kernel_copy};

/// What a rank tells the others about itself.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Member {
    /// Its rank in the runtime.
    pub rank: usize,
    /// Its process id, as it sees it.
    pub pid: i32,
    socket: u64,
    secret: u64,
    secret_address: usize,
}

/// This rank's side of the handshake.
pub struct Handshake {
    pub member: Member,
    socket: io::Result<UnixDatagram>,
    _secret: Box<AtomicU64>,
}

impl Handshake {
    pub fn new(rank: usize) -> Self {
        let mut random = [0; 2];
        let flags = rustix::rand::GetRandomFlags::empty();
        let drawn = rustix::rand::getrandom(bytemuck::bytes_of_mut(&mut random), flags);
        let [socket, secret]: [u64; 2] = random;
        let stored = Box::new(AtomicU64::new(secret));
        let secret_address = stored.as_ptr().expose_provenance();
        let bind = |_| UnixDatagram::bind_addr(&address(socket)?);
        Self {
            member: Member { rank, pid: std::process::id() as i32, socket, secret, secret_address },
            socket: drawn.map_err(io::Error::from).and_then(bind),
            _secret: stored,
        }
    }

    /// On the node's first rank: makes the segment and sends it to all of `members`.
    pub fn distribute(&self, members: &[Member], geometry: Geometry) -> io::Result<()> {
        let file = memfd_create("collsel", MemfdFlags::CLOEXEC)?;
        ftruncate(&file, geometry.segment_bytes() as u64)?;
        let segment = Segment::map(file.as_fd(), geometry, 0)?;
        segment.flag(0, Flag::Identity).store(self.member.secret, Ordering::Release);
        members.iter().try_for_each(|member| send_file(&file, member))
    }

    /// After [`Self::distribute`]: maps the segment, as number `index` of `members`.
    pub fn attach(
        &self,
        members: &[Member],
        index: usize,
        geometry: Geometry,
    ) -> io::Result<Segment> {
        let socket = self.socket.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        let segment = Segment::map(receive_file(socket)?.as_fd(), geometry, index)?;
        if segment.flag(0, Flag::Identity).load(Ordering::Acquire) != members[0].secret {
            return Err(io::Error::other("the segment is not this job's"));
        }
        Ok(segment)
    }
}

impl Member {
    /// Proves that `pid` is this member, and that the kernel lets us read and write its memory.
    /// The member must still hold its [`Handshake`].
    pub fn prove_access(&self) -> io::Result<()> {
        let mut seen = 0_u64;
        let local = (&raw mut seen).cast();
        // SAFETY: `seen` has eight bytes.
        unsafe { kernel_copy(Way::Read, self.pid, local, self.secret_address, 8)? };
        if seen != self.secret {
            return Err(io::Error::other("its process id names another process here"));
        }
        // SAFETY: this is the member's secret, and it gets the value that it has.
        unsafe { kernel_copy(Way::Write, self.pid, local, self.secret_address, 8) }
    }
}

fn address(socket: u64) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("collsel-{socket:016x}"))
}

fn send_file(file: &OwnedFd, to: &Member) -> io::Result<()> {
    // A socket for each message, because unread messages count against their sender's buffer.
    let socket = UnixDatagram::unbound()?;
    socket.connect_addr(&address(to.socket)?)?;
    let files = [file.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&files));
    sendmsg(&socket, &[IoSlice::new(&[0])], &mut control, SendFlags::DONTWAIT)?;
    Ok(())
}

fn receive_file(socket: &UnixDatagram) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
    let file = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut files) => files.next(),
        _ => None,
    });
    file.ok_or_else(|| io::Error::other("no segment arrived"))
}
