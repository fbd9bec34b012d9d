//! Scatterv: every rank gets a block from the root, which alone knows all the sizes.

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, crate::scatter::linear::ENTRY];
