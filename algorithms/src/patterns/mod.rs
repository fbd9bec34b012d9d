//! The pieces that algorithms are made of.

pub(crate) mod allgather;
mod blocks;
mod bundle;
mod butterfly;
mod circulant;
mod combine;
mod fan;
mod flow;
mod fold;
pub(crate) mod lanes;
pub(crate) mod leader_ring;
pub(crate) mod levels;
pub(crate) mod reduce_scatter;
mod row;
mod shares;
mod swing_cube;
mod tree;

pub(crate) use blocks::Blocks;
pub(crate) use bundle::{Arrival, Bundle, Line};
pub(crate) use butterfly::{Butterfly, exchange_all};
pub(crate) use circulant::{Circulant, skips};
pub(crate) use combine::combine;
pub(crate) use fan::Fan;
pub(crate) use flow::Delivery;
pub(crate) use fold::Fold;
pub(crate) use row::Row;
pub(crate) use shares::Shares;
pub(crate) use swing_cube::SwingCube;
pub(crate) use tree::{Tree, binomial_subtree, powers};
