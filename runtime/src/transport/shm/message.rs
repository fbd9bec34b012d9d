//! What travels through a ring.

use super::heap::Stretch;
use super::segment::lines_for;
use super::stack::Packet;
use crate::transport::Tag;

/// The first word of a message, less the ring's stamp.
#[derive(Clone, Copy)]
pub struct Header(pub u64);

/// What follows a [`Header`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A fragment of a transfer.
    Inline,
    /// A [`Parcel`] that holds a fragment.
    Parcel,
    /// A [`Control`].
    Control,
}

impl Header {
    /// `bytes` is the length of the fragment, and `last` says that it ends its transfer.
    #[inline]
    pub fn new(kind: Kind, tag: Tag, bytes: usize, last: bool) -> Self {
        Self(u64::from(tag.0) | (kind as u64) << 32 | u64::from(last) << 34 | (bytes as u64) << 35)
    }

    #[inline]
    pub fn tag(self) -> Tag {
        Tag(self.0 as u32)
    }

    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        self.0 >> 32 & 3 == kind as u64
    }

    #[inline]
    pub fn is_last(self) -> bool {
        self.0 >> 34 & 1 != 0
    }

    #[inline]
    pub fn bytes(self) -> usize {
        (self.0 >> 35) as usize
    }

    /// Whether this is a whole transfer of `bytes` with `tag`, in the ring or in a packet.
    #[inline]
    pub fn is_whole(self, tag: Tag, bytes: usize) -> bool {
        let as_parcel = self.0 | (Kind::Parcel as u64) << 32;
        as_parcel == Self::new(Kind::Parcel, tag, bytes, true).0
    }

    /// How many lines of the ring the message takes.
    #[inline]
    pub fn lines(self) -> u32 {
        if self.is(Kind::Parcel) { 1 } else { lines_for(self.bytes()) }
    }
}

/// Names the packet that holds a fragment.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Parcel {
    pub packet: Packet,
    /// Where in the packet the fragment starts.
    pub offset: u32,
    /// Whether the receiver keeps the packet, rather than the sender taking it back.
    pub stays: bool,
}

/// A step of a handshake. It fits one line, so it never waits for a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Control {
    /// To a congested receiver: may I send?
    Ask,
    /// The reply, once the receive has started. It also declines an offer.
    Clear,
    /// The data for a single copy is here, in the sender's memory.
    Offer { address: usize, bytes: usize },
    /// The reply for PUT and split: write your share to the buffer here.
    Target { address: usize },
    /// The sender has written its share.
    Written,
    /// The receiver has read its share.
    Taken,
    /// The whole transfer can be read in the sender's shared buffer.
    Lent(Loan),
}

/// Where a transfer lies in the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Loan {
    pub stretch: Stretch,
    /// From the start of that.
    pub offset: usize,
    pub bytes: usize,
}

/// A message that has been matched. Its data is valid only during the call that it is passed to.
#[derive(Clone, Copy)]
pub struct Message {
    pub header: Header,
    pub data: *const u8,
}

impl Message {
    pub fn control(self) -> Option<Control> {
        // SAFETY: the sender of a message of this kind wrote a `Control` as its data.
        let read = || unsafe { self.data.cast::<Control>().read_unaligned() };
        self.header.is(Kind::Control).then(read)
    }
}
