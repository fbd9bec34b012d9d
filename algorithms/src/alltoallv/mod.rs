//! Alltoallv and alltoallw: every rank has a block for every rank, and only those two know its size.
//!
//! Schedules deal in bytes, so the two are the same here. They take over each algorithm of alltoall
//! in which a block passes only through ranks on its two nodes, which are told its size first.

mod hybrid;

use crate::alltoall::*;
use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    pairwise::ENTRY,
    linear::ENTRY,
    scattered::ENTRY,
    relaying(smp::ENTRY),
    relaying(Entry { extra_vectors: smp::ENTRY.extra_vectors, ..hierarchical::ENTRY }),
    relaying(node_aggregated::ENTRY),
    relaying(locality_aware::ENTRY),
    relaying(multi_lane::ENTRY),
    relaying(hybrid::ENTRY),
];

/// The size of the call is not known when it is raced, so `short_only` cannot apply.
const fn relaying(entry: Entry) -> Entry {
    Entry { relays: true, short_only: false, ..entry }
}
