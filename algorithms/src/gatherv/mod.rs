//! Gatherv: the root gets a block from every rank, and only it knows all the sizes.
//!
//! A rank relays only blocks of its own node, whose sizes it has from the count exchange.

mod hierarchical;
mod smp;

use crate::catalog::Entry;
use crate::gather;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    gather::linear::ENTRY,
    gather::handshake::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    Entry { relays: true, ..gather::multi_leader::ENTRY },
];
