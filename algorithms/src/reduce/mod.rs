//! Reduce: the root gets the reduction of all ranks' vectors.
//!
//! Other ranks have no output, unless an enclosing algorithm lends them one as working space.

mod bine;
mod binomial;
mod chain;
mod chains;
mod circulant;
mod double_tree;
mod hierarchical;
mod in_order_binary;
mod kary;
mod knomial;
mod linear;
mod multi_leader;
mod node_chain;
mod rabenseifner;
mod ring;
mod shared_sliced;
mod shared_tree;
mod smp;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    binomial::ENTRY,
    rabenseifner::ENTRY,
    linear::ENTRY,
    knomial::ENTRY,
    chain::ENTRY,
    in_order_binary::ENTRY,
    chains::ENTRY,
    kary::ENTRY,
    double_tree::ENTRY,
    ring::ENTRY,
    circulant::ENTRY,
    bine::ENTRY,
    shared_tree::ENTRY,
    shared_sliced::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    node_chain::ENTRY,
    multi_leader::ENTRY,
];
