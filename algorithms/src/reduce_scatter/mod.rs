//! Reduce-scatter: every rank gets its block of the reduction of all ranks' vectors.
//!
//! The same algorithms serve reduce_scatter_block, whose blocks are even.

mod reduce_then_scatter;
mod vector;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, reduce_then_scatter::ENTRY];
