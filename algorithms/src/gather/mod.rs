//! Gather: the root gets an equal block from every rank.

pub(crate) mod linear;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, linear::ENTRY];
