//! Bcast: every rank gets the root's vector.

mod binomial;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, binomial::ENTRY];
