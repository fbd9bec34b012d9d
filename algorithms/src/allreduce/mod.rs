//! Allreduce: every rank gets the reduction of all ranks' vectors.

mod allgather_reduce;
mod bine;
mod circulant;
mod double_tree;
mod dual_root;
mod gather_bcast;
mod hierarchical;
mod k_ring;
mod leader_ring;
mod linear;
mod multi_leader;
mod node_ring;
mod rabenseifner;
mod radix_rabenseifner;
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
    recursive_doubling::ENTRY,
    reduce_bcast::ENTRY,
    allgather_reduce::ENTRY,
    gather_bcast::ENTRY,
    rabenseifner::ENTRY,
    radix_rabenseifner::ENTRY,
    linear::ENTRY,
    recursive_multiplying::ENTRY,
    dual_root::ENTRY,
    ring::ENTRY,
    k_ring::ENTRY,
    circulant::ENTRY,
    double_tree::ENTRY,
    bine::ENTRY,
    swing::ENTRY,
    shared_direct::ENTRY,
    shared_tree::ENTRY,
    shared_sliced::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    node_ring::ENTRY,
    leader_ring::ENTRY,
    multi_leader::ENTRY,
];
