//! Scan and exscan: every rank gets the reduction of the vectors of the ranks before it.
//!
//! An `INCLUSIVE` scan adds the rank's own. An exscan never writes the output of rank 0.

mod recursive_doubling;

use crate::catalog::Entry;

pub(crate) const INCLUSIVE_ENTRIES: &[Entry] = &entries::<true>();
pub(crate) const EXCLUSIVE_ENTRIES: &[Entry] = &entries::<false>();

const fn entries<const INCLUSIVE: bool>() -> [Entry; 2] {
    [Entry::NATIVE, recursive_doubling::entry::<INCLUSIVE>()]
}
