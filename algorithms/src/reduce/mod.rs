//! Reduce: the root gets the reduction of all ranks' vectors.
//!
//! Other ranks have no output, unless an enclosing algorithm lends them one as working space.

mod binomial;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[Entry::NATIVE, binomial::ENTRY];
