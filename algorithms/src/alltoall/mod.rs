//! Alltoall: every rank has a block for every rank.

mod bine;
mod bruck;
mod buffers;
pub(crate) mod hierarchical;
pub(crate) mod linear;
pub(crate) mod locality_aware;
pub(crate) mod multi_lane;
pub(crate) mod node_aggregated;
mod node_pairwise;
pub(crate) mod pairwise;
mod runs;
pub(crate) mod scattered;
pub(crate) mod smp;
pub(crate) mod transit;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    pairwise::ENTRY,
    linear::ENTRY,
    scattered::ENTRY,
    bruck::ENTRY,
    bine::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    node_pairwise::ENTRY,
    node_aggregated::ENTRY,
    locality_aware::ENTRY,
    multi_lane::ENTRY,
];
