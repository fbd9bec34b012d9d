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

impl FromStr for Shape {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self, LayoutError> {
        let count = |text: &str| text.trim().parse().ok().filter(|&count: &usize| count > 0);
        let counts = text.split_once(['x', 'X']).and_then(|(n, c)| count(n).zip(count(c)));
        let (nodes, ranks_per_node) = counts.ok_or_else(|| {
            LayoutError::new(text, "write nodes x ranks per node, each at least 1, such as 4x2")
        })?;
        if nodes.saturating_mul(ranks_per_node) > i32::MAX as usize {
            return Err(LayoutError::new(text, "MPI allows at most 2147483647 ranks"));
        }
        Ok(Self { nodes, ranks_per_node })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}x{}", self.nodes, self.ranks_per_node))
    }
}
