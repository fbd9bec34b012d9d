//! Barrier: no rank leaves before all have arrived.

mod dissemination;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, dissemination::ENTRY];
