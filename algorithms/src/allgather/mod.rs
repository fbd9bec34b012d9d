//! Allgather and allgatherv: every rank gets a block from every rank.
//!
//! The two share every algorithm. Messages follow from the blocks' sizes, which all ranks know, and
//! never from their places, which are each rank's own.

mod bine;
mod board;
mod bruck;
mod circulant;
mod direct;
mod gather_bcast;
mod hierarchical;
mod k_ring;
mod leader_ring;
mod locality_bruck;
mod multi_leader;
mod neighbor_exchange;
mod node_ring;
mod pat;
mod recursive_doubling;
mod recursive_multiplying;
mod ring;
mod shared_direct;
mod smp;
mod sparbit;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    bruck::ENTRY,
    direct::ENTRY,
    circulant::ENTRY,
    recursive_doubling::ENTRY,
    recursive_multiplying::ENTRY,
    ring::ENTRY,
    neighbor_exchange::ENTRY,
    k_ring::ENTRY,
    sparbit::ENTRY,
    pat::ENTRY,
    bine::ENTRY,
    gather_bcast::ENTRY,
    shared_direct::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    node_ring::ENTRY,
    leader_ring::ENTRY,
    multi_leader::ENTRY,
    locality_bruck::ENTRY,
];
