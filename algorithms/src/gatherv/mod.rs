//! Gatherv: the root gets a block from every rank, and only it knows all the sizes.

mod two_level;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] =
    &[Entry::NATIVE, crate::gather::linear::ENTRY, two_level::ENTRY];
