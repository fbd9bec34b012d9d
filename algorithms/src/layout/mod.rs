//! Where the ranks of a communicator are.

mod cuts;
mod hierarchy;
mod shape;
#[cfg(test)]
mod tests;
mod text;
mod tour;

use std::{fmt, sync::Arc};

use cuts::Cuts;
pub(crate) use hierarchy::{Hierarchy, Team};
pub use shape::Shape;
pub use text::LayoutError;
pub(crate) use tour::Tour;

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
/// It keeps one list of the ranks, node by node, and formulas for the rest wherever the placement
/// is regular. Where nodes hold consecutive ranks, subsets of which that is true too share the list.
///
/// ```
/// use collsel_algorithms::Layout;
/// let layout: Layout = "ABBA".parse()?;
/// assert_eq!(layout.node_ranks(layout.node_of(3)), [0, 3]);
/// assert_eq!(layout.subset(&[1, 2, 3]).to_string(), "2+1");
/// assert_eq!("4x8".parse::<Layout>()?.strided(1, 2, 10).to_string(), "4+4+2");
/// # Ok::<(), collsel_algorithms::LayoutError>(())
/// ```
#[derive(Clone)]
pub struct Layout(Arc<Tables>);

/// All that planning looks up, so that it never has to visit every rank.
struct Tables {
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
        Self::of_labels(levels, None)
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
        Self::of_labels(&self.every_level().labels(ranks), Some(self))
    }

    /// The [`subset`](Self::subset) of `len` ranks that lie `stride` apart from `start` on.
    ///
    /// Where every domain holds consecutive ranks, it visits no rank. Its time and memory then do
    /// not depend on `len`, but for a few bytes a domain at levels whose domains differ in size.
    ///
    /// # Panics
    /// If `len` is 0, or a rank is not in this layout.
    pub fn strided(&self, start: Rank, stride: usize, len: usize) -> Self {
        assert!(len > 0, "a layout needs a rank");
        let last = start.saturating_add(stride.saturating_mul(len - 1));
        assert!(last < self.size(), "rank {last} is not in a layout of {}", self.size());
        if last == start || !self.every_level().is_consecutive() {
            return self.subset(&(0..len).map(|index| start + index * stride).collect::<Vec<_>>());
        }
        let tour = Arc::new(Tour::in_order(len).listed(Some(self.nodes_only().tour())));
        let strided = |hierarchy: &Hierarchy| hierarchy.strided(start, stride, tour.clone());
        Self::of_hierarchies(strided(self.every_level()), strided(self.nodes_only()))
    }

    /// How many ranks there are.
    pub fn size(&self) -> usize {
        self.0.nodes_only.tour().size()
    }

    /// The number of nodes, and the most ranks on any of them.
    pub fn shape(&self) -> Shape {
        Shape { nodes: self.0.nodes_only.innermost().count(), ranks_per_node: self.0.most_per_node }
    }

    /// The node that `rank` is on.
    #[inline]
    pub fn node_of(&self, rank: Rank) -> usize {
        self.0.nodes_only.place(rank).0
    }

    /// The ranks on `node`, ascending.
    #[inline]
    pub fn node_ranks(&self, node: usize) -> &[Rank] {
        let nodes = self.0.nodes_only.innermost();
        assert!(node < nodes.count(), "node {node} is not in a layout of {}", nodes.count());
        &self.0.nodes_only.tour().ranks()[nodes.stops(node)]
    }

    /// The levels that divide some enclosing domain, outermost first.
    pub fn levels(&self) -> Vec<Level> {
        self.0.every_level.dividing_levels()
    }

    /// All ranks, in an order in which those of each node, package, NUMA node and L3 are together.
    pub fn tour(&self) -> &[Rank] {
        self.every_level().tour().ranks()
    }

    pub(crate) fn fewest_per_node(&self) -> usize {
        self.0.fewest_per_node
    }

    /// The most ranks in a group of nodes if there are several groups, and otherwise on a node.
    pub(crate) fn most_per_outer_domain(&self) -> usize {
        let groups = self.every_level().cuts_of(Level::Group).filter(|cuts| cuts.count() > 1);
        groups.map_or(self.0.most_per_node, |cuts| cuts.extremes()[1])
    }

    /// How far apart the ranks of every node are, if they are placed by slot or evenly round-robin.
    pub(crate) fn node_stride(&self) -> Option<usize> {
        let (tour, most) = (self.nodes_only().tour(), self.0.most_per_node);
        tour.stride_within(most).filter(|_| tour.is_in_order() || self.0.fewest_per_node == most)
    }

    pub(crate) fn every_level(&self) -> &Hierarchy {
        &self.0.every_level
    }

    pub(crate) fn nodes_only(&self) -> &Hierarchy {
        &self.0.nodes_only
    }

    /// As [`Self::new`], sharing what it can with the layout that it is a subset of.
    fn of_labels(levels: &[(Level, Vec<u64>)], parent: Option<&Self>) -> Self {
        let mut labels: Vec<_> = levels.iter().collect();
        labels.sort_by_key(|&&(level, _)| level);
        let size = labels.first().map_or(0, |(_, labels)| labels.len());
        assert!(size > 0, "a layout needs a rank");
        assert!(i32::try_from(size).is_ok(), "MPI allows at most 2147483647 ranks");
        assert!(labels.iter().all(|(_, each)| each.len() == size), "a label for every rank");

        let levels = hierarchy::domains(&labels);
        let node = levels.iter().position(|&(level, _)| level == Level::Node);
        let node = node.expect("a layout needs the node level");
        let nodes = &levels[node..=node];
        let [by_node, by_domain] = [nodes, &levels].map(hierarchy::tour);
        let own = (by_domain != by_node).then(|| Arc::new(Tour::new(by_domain)));
        let tour = Arc::new(Tour::new(by_node).listed(parent.map(|it| it.nodes_only().tour())));
        let every_level = Hierarchy::new(&levels, own.unwrap_or_else(|| tour.clone()));
        Self::of_hierarchies(every_level, Hierarchy::new(nodes, tour))
    }

    fn of_hierarchies(every_level: Hierarchy, nodes_only: Hierarchy) -> Self {
        let [fewest_per_node, most_per_node] = nodes_only.innermost().extremes();
        Self(Arc::new(Tables { every_level, nodes_only, most_per_node, fewest_per_node }))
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
