//! Scatter: every rank gets an equal block from the root.

mod bine;
mod binomial;
mod hierarchical;
mod knomial;
pub(crate) mod linear;
pub(crate) mod multi_leader;
mod smp;
pub(crate) mod throttled;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    linear::ENTRY,
    throttled::ENTRY,
    binomial::ENTRY,
    knomial::ENTRY,
    bine::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    multi_leader::ENTRY,
];
