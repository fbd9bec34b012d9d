//! A layout in two numbers.

use std::{fmt, str::FromStr};

use super::LayoutError;

/// What profiles know of a layout; written `4x2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    /// How many nodes there are.
    pub nodes: usize,
    /// The most ranks on any node.
    pub ranks_per_node: usize,
}

impl Shape {
    /// How far apart two shapes are: the ratio of their nodes times that of their ranks per node,
    /// each at least 1. One node and several are infinitely far apart.
    pub fn ratio(self, other: Self) -> f64 {
        if (self.nodes == 1) != (other.nodes == 1) {
            return f64::INFINITY;
        }
        // With a single division, equal distances are equal.
        let product = |pick: fn(usize, usize) -> usize| {
            pick(self.nodes, other.nodes) as f64
                * pick(self.ranks_per_node, other.ranks_per_node) as f64
        };
        product(usize::max) / product(usize::min)
    }
}

impl FromStr for Shape {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self, LayoutError> {
        let (nodes, ranks_per_node) = factors(text).ok_or_else(|| {
            LayoutError::new(text, "write nodes x ranks per node, each at least 1, such as 4x2")
        })?;
        if nodes.saturating_mul(ranks_per_node) > i32::MAX as usize {
            return Err(LayoutError::new(text, "MPI allows at most 2147483647 ranks"));
        }
        Ok(Self { nodes, ranks_per_node })
    }
}

/// The two numbers of `4x2`, however large their product.
pub(super) fn factors(text: &str) -> Option<(usize, usize)> {
    let count = |text: &str| text.trim().parse().ok().filter(|&count: &usize| count > 0);
    text.split_once(['x', 'X']).and_then(|(nodes, ranks)| count(nodes).zip(count(ranks)))
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}x{}", self.nodes, self.ranks_per_node))
    }
}
