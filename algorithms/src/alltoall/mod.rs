//! Alltoall: every rank has a block for every rank.

mod bruck;
mod buffers;
pub(crate) mod pairwise;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, pairwise::ENTRY, bruck::ENTRY];
