//! Settings in an algorithm's name that steer the runtime and leave the schedule alone.

use std::{fmt, str::FromStr};

use crate::suggest::{UnknownWord, choose};

/// How messages travel. What is unset follows the profile's parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Transport {
    /// The key `copy`: how messages are copied.
    pub copy: Option<CopyMode>,
    /// The key `fragment`: the most that is put into one packet.
    pub fragment_bytes: Option<usize>,
    /// The key `network_protocol`: how messages go between nodes.
    pub protocol: Option<Protocol>,
}

/// Who moves a message between two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Protocol {
    /// Both: it is one of MPI's two-sided messages.
    Send,
    /// The sender announces its data, and the receiver fetches it.
    Get,
    /// The receiver says where it wants the data, and the sender writes it there.
    Put,
}

/// Who copies a message between two processes of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CopyMode {
    /// The sender copies into shared memory and the receiver copies out.
    Packets,
    /// The receiver has the kernel read the sender's buffer.
    Get,
    /// The sender has the kernel write the receiver's buffer.
    Put,
    /// Get and put at once, each for a share of the message.
    Split,
}

impl Transport {
    /// The smallest value of `fragment`.
    pub(crate) const MIN_FRAGMENT_BYTES: usize = 256;
}

impl CopyMode {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::Packets, Self::Get, Self::Put, Self::Split];

    /// The spelling in names and profiles.
    pub fn name(self) -> &'static str {
        match self {
            Self::Packets => "packets",
            Self::Get => "get",
            Self::Put => "put",
            Self::Split => "split",
        }
    }
}

impl FromStr for CopyMode {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        choose("copy mode", word, &Self::ALL, Self::name)
    }
}

impl fmt::Display for CopyMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Protocol {
    /// Every protocol.
    pub const ALL: [Self; 3] = [Self::Send, Self::Get, Self::Put];

    /// The spelling in names and profiles.
    pub fn name(self) -> &'static str {
        match self {
            Self::Send => "send",
            Self::Get => "get",
            Self::Put => "put",
        }
    }
}

impl FromStr for Protocol {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        choose("network protocol", word, &Self::ALL, Self::name)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
