//! Alltoallv and alltoallw: every rank has a block for every rank, and only those two know its size.
//!
//! Schedules deal in bytes, so the two are the same here.

use crate::alltoall::pairwise;
use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, pairwise::ENTRY];
