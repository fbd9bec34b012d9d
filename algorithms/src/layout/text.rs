//! Layouts as text: `4x2`, the ranks on each node (`3+1`), or each rank's node (`ABBA`, `0,1,1,0`).

use std::{fmt, iter, str::FromStr};

use super::shape::factors;
use super::{Layout, Level};

/// Text that is not a layout or a shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad layout {text:?}: {remedy}")]
pub struct LayoutError {
    text: String,
    remedy: String,
}

/// Keeps a slip of the keyboard from filling the memory.
const MAX_RANKS: usize = 1 << 22;

impl LayoutError {
    pub(super) fn new(text: &str, remedy: &str) -> Self {
        Self { text: text.to_owned(), remedy: remedy.to_owned() }
    }
}

impl FromStr for Layout {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self, LayoutError> {
        let nodes = nodes_of_ranks(text.trim()).ok_or_else(|| {
            LayoutError::new(
                text,
                "write nodes x ranks per node (4x2), the ranks on each node (3+1) \
                 or each rank's node (ABBA)",
            )
        })?;
        let nodes: Vec<usize> = nodes.take(MAX_RANKS + 1).collect();
        if nodes.len() > MAX_RANKS {
            return Err(LayoutError::new(text, &format!("use at most {MAX_RANKS} ranks")));
        }
        Ok(Self::from_nodes(&nodes))
    }
}

fn nodes_of_ranks(text: &str) -> Option<Box<dyn Iterator<Item = usize> + '_>> {
    let numbers = |mark| -> Option<Vec<usize>> {
        text.split(mark).map(|number: &str| number.trim().parse().ok()).collect()
    };
    if let Some((nodes, ranks_per_node)) = factors(text) {
        Some(Box::new((0..nodes).flat_map(move |node| iter::repeat_n(node, ranks_per_node))))
    } else if let Some(sizes) = numbers('+') {
        let nodes = sizes.clone().into_iter().enumerate();
        let nodes = nodes.flat_map(|(node, ranks)| iter::repeat_n(node, ranks));
        (!sizes.contains(&0)).then(|| Box::new(nodes) as _)
    } else if let Some(nodes) = numbers(',') {
        Some(Box::new(nodes.into_iter()))
    } else {
        let letters = text.bytes().map(|letter| letter.to_ascii_uppercase().into());
        let valid = !text.is_empty() && text.bytes().all(|letter| letter.is_ascii_alphabetic());
        valid.then(|| Box::new(letters) as _)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = self.shape();
        let nodes = (0..self.size()).map(|rank| self.node_of(rank));
        let mut text = if !self.nodes_only().is_consecutive() {
            match shape.nodes {
                ..=26 => nodes.map(|node| char::from(b'A' + node as u8)).collect(),
                _ => joined(nodes, ","),
            }
        } else if self.fewest_per_node() == shape.ranks_per_node {
            shape.to_string()
        } else {
            joined((0..shape.nodes).map(|node| self.node_ranks(node).len()), "+")
        };
        let others: Vec<_> = self.levels().into_iter().filter(|&l| l != Level::Node).collect();
        if !others.is_empty() {
            text += &format!(" by {}", joined(others, ", "));
        }
        f.pad(&text)
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>, mark: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(mark)
}
