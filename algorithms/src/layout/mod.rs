//! Where the ranks of a communicator are.

mod hierarchy;
mod shape;
mod text;

use std::{fmt, sync::Arc};

pub(crate) use hierarchy::{Hierarchy, Team};
pub use shape::Shape;
pub use text::LayoutError;

use crate::Rank;

/// A kind of domain that ranks can share, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Nodes that are close in the network, such as those on one switch.
    Group,
    /// Ranks that can share memory.
    Node,
    /// A processor socket.
    Package,
    /// A memory controller's domain.
    Numa,
    /// A last-level cache.
    L3,
}

/// The placement of ranks in nested domains. Clones share their data.
///
/// Nodes are numbered from 0 in the order of their lowest ranks.
///
/// ```
/// use collsel_algorithms::Layout;
/// let layout: Layout = "ABBA".parse()?;
/// assert_eq!(layout.node_ranks(layout.node_of(3)), [0, 3]);
/// assert_eq!(layout.subset(&[1, 2, 3]).to_string(), "2+1");
/// # Ok::<(), collsel_algorithms::LayoutError>(())
/// ```
#[derive(Clone)]
pub struct Layout(Arc<Tables>);

/// All that planning looks up, so that it never has to visit every rank.
struct Tables {
    labels: Vec<(Level, Vec<u64>)>,
    every_level: Hierarchy,
    nodes_only: Hierarchy,
    most_per_node: usize,
    fewest_per_node: usize,
}

impl Layout {
    /// A layout from one label for each rank at each level. Ranks share a domain if they share
    /// its label and the enclosing domain.
    ///
    /// # Panics
    /// If [`Level::Node`] is missing, there are no ranks, or the lists differ in length.
    pub fn new(levels: &[(Level, Vec<u64>)]) -> Self {
        let mut labels = levels.to_vec();
        labels.sort_by_key(|&(level, _)| level);
        let size = labels.first().map_or(0, |(_, labels)| labels.len());
        assert!(size > 0, "a layout needs a rank");
        assert!(labels.iter().all(|(_, each)| each.len() == size), "a label for every rank");

        let every_level = Hierarchy::new(&labels);
        let nodes = every_level.domains(Level::Node).expect("a layout needs the node level");
        let nodes = nodes.iter().map(|&node| node as u64).collect();
        let nodes_only = Hierarchy::new(&[(Level::Node, nodes)]);
        let sizes = || nodes_only.innermost().iter().map(Vec::len);
        let most_per_node = sizes().fold(0, usize::max);
        let fewest_per_node = sizes().fold(size, usize::min);
        Self(Arc::new(Tables { labels, every_level, nodes_only, most_per_node, fewest_per_node }))
    }

    /// A layout from the node of each rank.
    ///
    /// # Panics
    /// If there are no ranks.
    pub fn from_nodes(nodes: &[usize]) -> Self {
        Self::new(&[(Level::Node, nodes.iter().map(|&node| node as u64).collect())])
    }

    /// Equal nodes that hold consecutive ranks.
    ///
    /// # Panics
    /// If there are no ranks.
    pub fn uniform(shape: Shape) -> Self {
        let ranks = 0..shape.nodes * shape.ranks_per_node;
        Self::from_nodes(&ranks.map(|rank| rank / shape.ranks_per_node).collect::<Vec<_>>())
    }

    /// The layout of a communicator made of `ranks`, in that order.
    ///
    /// # Panics
    /// If there are none, or one is not in this layout.
    pub fn subset(&self, ranks: &[Rank]) -> Self {
        let pick = |labels: &[u64]| ranks.iter().map(|&rank| labels[rank]).collect();
        let levels = self.0.labels.iter().map(|(level, labels)| (*level, pick(labels)));
        Self::new(&levels.collect::<Vec<_>>())
    }

    /// How many ranks there are.
    pub fn size(&self) -> usize {
        self.0.labels[0].1.len()
    }

    /// The number of nodes, and the most ranks on any of them.
    pub fn shape(&self) -> Shape {
        Shape { nodes: self.0.nodes_only.innermost().len(), ranks_per_node: self.0.most_per_node }
    }

    /// The node that `rank` is on.
    pub fn node_of(&self, rank: Rank) -> usize {
        self.0.nodes_only.place(rank).0
    }

    /// The ranks on `node`, ascending.
    pub fn node_ranks(&self, node: usize) -> &[Rank] {
        &self.0.nodes_only.innermost()[node]
    }

    /// The levels that divide some enclosing domain, outermost first.
    pub fn levels(&self) -> Vec<Level> {
        self.0.every_level.dividing_levels()
    }

    /// All ranks, in an order in which those of each node, package, NUMA node and L3 are together.
    pub fn tour(&self) -> &[Rank] {
        self.every_level().tour(0).0
    }

    pub(crate) fn fewest_per_node(&self) -> usize {
        self.0.fewest_per_node
    }

    pub(crate) fn every_level(&self) -> &Hierarchy {
        &self.0.every_level
    }

    pub(crate) fn nodes_only(&self) -> &Hierarchy {
        &self.0.nodes_only
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Layout({self})")
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Group => "group",
            Self::Node => "node",
            Self::Package => "package",
            Self::Numa => "numa",
            Self::L3 => "l3",
        })
    }
}
