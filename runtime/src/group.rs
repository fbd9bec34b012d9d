//! The members of a communicator.

use collsel_algorithms::{Layout, Rank};

/// Who is in a communicator, where they are, and which of them this rank is.
#[derive(Debug)]
pub struct Group {
    pub layout: Layout,
    /// Each member's rank in the runtime.
    pub members: Vec<Rank>,
    pub rank: Rank,
}

impl Group {
    /// The members on this rank's node, itself included, in order.
    pub fn neighbours(&self) -> &[Rank] {
        self.layout.node_ranks(self.layout.node_of(self.rank))
    }

    /// The group of `ranks` of this one, in that order. This rank must be among them.
    pub fn subset(&self, ranks: &[Rank]) -> Self {
        Self {
            layout: self.layout.subset(ranks),
            members: ranks.iter().map(|&rank| self.members[rank]).collect(),
            rank: ranks.iter().position(|&rank| rank == self.rank).expect("a member"),
        }
    }
}
