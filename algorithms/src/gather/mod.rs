//! Gather: the root gets an equal block from every rank.

mod bine;
mod binomial;
pub(crate) mod handshake;
mod hierarchical;
mod knomial;
pub(crate) mod linear;
pub(crate) mod multi_leader;
mod smp;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    linear::ENTRY,
    handshake::ENTRY,
    binomial::ENTRY,
    knomial::ENTRY,
    bine::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    multi_leader::ENTRY,
];
