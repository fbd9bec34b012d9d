//! How the ranks of a node come to share memory, and prove it.
//!
//! MPI's word that ranks share a node is not enough: they may be in separate containers, where a
//! path or a process id means something else. So the node's first rank makes an anonymous file and
//! passes it over abstract sockets. Neither has a name in any file system, so nothing can be left
//! behind. The file, and each process id, must then show a secret that travelled through MPI.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::{AtomicU64, Ordering};

use super::descriptors::DescriptorSocket;
use super::line::Word;
use super::segment::{Flag, Geometry, Segment, anonymous_file};
use super::single_copy::{Way, kernel_copy};

/// What a rank tells the others about itself.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Member {
    /// Its rank in the runtime.
    pub rank: usize,
    /// Its process id, as it sees it.
    pub pid: i32,
    _padding: i32,
    socket: u64,
    secret: u64,
    secret_address: usize,
}

/// This rank's side of the handshake.
pub struct Handshake {
    pub member: Member,
    socket: DescriptorSocket,
    _secret: Box<AtomicU64>,
}

impl Handshake {
    pub fn new(rank: usize) -> Self {
        let socket = DescriptorSocket::open();
        let (pid, secret) = (std::process::id() as i32, socket.secret);
        let stored = Box::new(AtomicU64::new(secret));
        let secret_address = stored.as_ptr().expose_provenance();
        let member = Member { rank, pid, _padding: 0, socket: socket.name, secret, secret_address };
        Self { member, socket, _secret: stored }
    }

    /// On the node's first rank: makes the segment and sends it to all of `members`.
    pub fn distribute(&self, members: &[Member], geometry: Geometry) -> io::Result<()> {
        let file = anonymous_file("collsel", geometry.segment_bytes())?;
        let segment = Segment::map(file.as_fd(), geometry, 0)?;
        segment.flag(0, Flag::Identity).store(self.member.secret, Ordering::Release);
        members.iter().try_for_each(|member| DescriptorSocket::send(&file, member.socket))
    }

    /// After [`Self::distribute`]: maps the segment, as number `index` of `members`, and gives its
    /// file too.
    pub fn attach(
        &self,
        members: &[Member],
        index: usize,
        geometry: Geometry,
    ) -> io::Result<(Segment, OwnedFd)> {
        let file = self.socket.receive()?;
        let segment = Segment::map(file.as_fd(), geometry, index)?;
        if segment.flag(0, Flag::Identity).load(Ordering::Acquire) != members[0].secret {
            return Err(io::Error::other("the segment is not this job's"));
        }
        Ok((segment, file))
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
