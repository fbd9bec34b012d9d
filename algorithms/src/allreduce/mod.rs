//! Allreduce: every rank gets the reduction of all ranks' vectors.

mod circulant;
mod double_tree;
mod dual_root;
mod hierarchical;
mod linear;
mod multi_leader;
mod node_ring;
mod rabenseifner;
mod recursive_doubling;
mod recursive_multiplying;
mod reduce_bcast;
mod ring;
mod shared_direct;
mod shared_sliced;
mod shared_tree;
mod smp;
mod swing;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    reduce_bcast::ENTRY,
    recursive_doubling::ENTRY,
    rabenseifner::ENTRY,
    linear::ENTRY,
    recursive_multiplying::ENTRY,
    dual_root::ENTRY,
    ring::ENTRY,
    circulant::ENTRY,
    double_tree::ENTRY,
    swing::ENTRY,
    shared_direct::ENTRY,
    shared_tree::ENTRY,
    shared_sliced::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    node_ring::ENTRY,
    multi_leader::ENTRY,
];
