//! Barrier: no rank leaves before all have arrived.

mod dissemination;
mod double_ring;
mod hierarchical;
mod knomial;
mod linear;
mod recursive_doubling;
mod shared_direct;
mod shared_tree;
mod smp;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    dissemination::ENTRY,
    linear::ENTRY,
    recursive_doubling::ENTRY,
    knomial::ENTRY,
    double_ring::ENTRY,
    shared_direct::ENTRY,
    shared_tree::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
];
