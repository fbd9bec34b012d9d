//! Allgather and allgatherv: every rank gets a block from every rank.

mod direct;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, direct::ENTRY];
