//! Scatter: every rank gets an equal block from the root.

pub(crate) mod linear;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, linear::ENTRY];
