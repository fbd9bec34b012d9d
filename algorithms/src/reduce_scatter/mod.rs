//! Reduce-scatter: every rank gets its block of the reduction of all ranks' vectors.
//!
//! The same algorithms serve reduce_scatter_block, whose blocks are even.

mod bine;
mod butterfly;
mod circulant;
mod halving;
mod hierarchical;
mod interleaved_halving;
mod leader_ring;
mod linear;
mod multi_leader;
mod pairwise;
mod pat;
mod recursive_doubling;
mod recursive_halving;
mod reduce_then_scatter;
mod ring;
mod smp;
mod tiers;
mod vector;

pub(crate) use vector::in_place;

use crate::catalog::Entry;

pub(crate) const ENTRIES: &[Entry] = &[
    Entry::NATIVE,
    reduce_then_scatter::ENTRY,
    butterfly::ENTRY,
    recursive_doubling::ENTRY,
    interleaved_halving::ENTRY,
    linear::ENTRY,
    recursive_halving::ENTRY,
    circulant::ENTRY,
    ring::ENTRY,
    pairwise::ENTRY,
    pat::ENTRY,
    bine::ENTRY,
    smp::ENTRY,
    hierarchical::ENTRY,
    leader_ring::ENTRY,
    multi_leader::ENTRY,
];
