//! The pieces that algorithms are made of.

mod flow;
mod tree;

pub(crate) use flow::Delivery;
pub(crate) use tree::{Tree, powers};
