//! Scatterv: every rank gets a block from the root, which alone knows all the sizes.
//!
//! A rank relays only blocks of its own node, whose sizes it has from the count exchange.

mod hierarchical;
mod smp;

use crate::catalog::Entry;
use crate::scatter;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    scatter::linear::ENTRY,
    scatter::throttled::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    Entry { relays: true, ..scatter::multi_leader::ENTRY },
];
