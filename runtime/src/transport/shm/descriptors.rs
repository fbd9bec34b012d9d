//! Passes an open file between the ranks of a node, over abstract sockets, which have no name in
//! any file system.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

/// Where a rank receives a file. A failure to open it shows when it is used.
pub struct DescriptorSocket {
    /// What a sender addresses it by.
    pub name: u64,
    /// A random number that only the job's ranks get to know. Anybody may write to a socket, so
    /// a file has to show its sender's.
    pub secret: u64,
    socket: io::Result<UnixDatagram>,
}

impl DescriptorSocket {
    pub fn open() -> Self {
        let mut random = [0; 2];
        let flags = rustix::rand::GetRandomFlags::empty();
        let drawn = rustix::rand::getrandom(bytemuck::bytes_of_mut(&mut random), flags);
        let [name, secret]: [u64; 2] = random;
        let bind = |_| UnixDatagram::bind_addr(&address(name)?);
        Self { name, secret, socket: drawn.map_err(io::Error::from).and_then(bind) }
    }

    /// Leaves `file` in the socket with this `name`.
    pub fn send(file: &OwnedFd, name: u64) -> io::Result<()> {
        // A socket for each message, because unread messages count against their sender's buffer.
        let socket = UnixDatagram::unbound()?;
        socket.connect_addr(&address(name)?)?;
        let files = [file.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&files));
        sendmsg(&socket, &[IoSlice::new(&[0])], &mut control, SendFlags::DONTWAIT)?;
        Ok(())
    }

    /// The file that has been left here. This does not wait for one.
    pub fn receive(&self) -> io::Result<OwnedFd> {
        let socket = self.socket.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
        let file = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut files) => files.next(),
            _ => None,
        });
        file.ok_or_else(|| io::Error::other("no file arrived"))
    }
}

fn address(name: u64) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("collsel-{name:016x}"))
}
