//! Allreduce: every rank gets the reduction of all ranks' vectors.

mod reduce_bcast;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, reduce_bcast::ENTRY];
