//! Scan and exscan: every rank gets the reduction of the vectors of the ranks before it.
//!
//! An `INCLUSIVE` scan adds the rank's own. An exscan never writes the output of rank 0.

mod binomial;
mod chain;
mod dissemination;
mod hierarchical;
mod recursive_doubling;
mod shared_direct;
mod smp;
mod sweeps;

use crate::catalog::Entry;

pub(crate) const INCLUSIVE_ENTRIES: &[Entry] = &entries::<true>();
pub(crate) const EXCLUSIVE_ENTRIES: &[Entry] = &entries::<false>();

const fn entries<const INCLUSIVE: bool>() -> [Entry; 8] {
    [
        Entry::NATIVE,
        recursive_doubling::entry::<INCLUSIVE>(),
        dissemination::entry::<INCLUSIVE>(),
        chain::entry::<INCLUSIVE>(),
        binomial::entry::<INCLUSIVE>(),
        shared_direct::entry::<INCLUSIVE>(),
        smp::entry::<INCLUSIVE>(),
        hierarchical::entry::<INCLUSIVE>(),
    ]
}
