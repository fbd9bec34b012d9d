//! Bcast: every rank gets the root's vector.

mod bine;
mod binomial;
mod chain;
mod circulant;
mod double_tree;
mod hierarchical;
mod kary;
mod knomial;
mod linear;
mod multi_leader;
mod node_chain;
mod scatter_doubling;
mod scatter_ring;
mod shared_tree;
mod smp;
mod split_binary;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    binomial::ENTRY,
    linear::ENTRY,
    knomial::ENTRY,
    chain::ENTRY,
    kary::ENTRY,
    split_binary::ENTRY,
    double_tree::ENTRY,
    scatter_ring::ENTRY,
    scatter_doubling::ENTRY,
    circulant::ENTRY,
    bine::ENTRY,
    shared_tree::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    node_chain::ENTRY,
    multi_leader::ENTRY,
];
