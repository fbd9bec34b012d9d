//! The blocks of an alltoall that a rank passes on for others of its node.

use crate::{Block, Layout, Rank};

/// A block's source and destination.
pub(crate) type Label = (Rank, Rank);

/// The blocks that a rank may relay: those that its `owners` send to the ranks `to`, and those
/// that they receive from the ranks `from`. Where sizes are private, it learns only theirs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relayed {
    owners: Vec<Rank>,
    to: Vec<Rank>,
    from: Vec<Rank>,
}

impl Relayed {
    /// What `relay` passes on for the others among `owners`, which are on its node.
    pub fn new(relay: Rank, owners: &[Rank], [mut to, mut from]: [Vec<Rank>; 2]) -> Self {
        let mut owners: Vec<Rank> = owners.iter().copied().filter(|&rank| rank != relay).collect();
        [&mut owners, &mut to, &mut from].into_iter().for_each(|ranks| ranks.sort_unstable());
        Self { owners, to, from }
    }

    /// What `relay` passes on for its whole node, to and from the `peers`.
    pub fn for_node(layout: &Layout, relay: Rank, peers: [Vec<Rank>; 2]) -> Self {
        Self::new(relay, layout.node_ranks(layout.node_of(relay)), peers)
    }

    /// Each of the blocks once.
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        let received = between(&self.from, &self.owners);
        between(&self.owners, &self.to).chain(received.filter(|&it| self.sent_at(it).is_none()))
    }

    /// Those of them that `owner` has in its lists of blocks, in the order of its record.
    pub fn blocks_of(
        &self,
        owner: Rank,
        send: &[Block],
        recv: &[Block],
    ) -> impl Iterator<Item = Block> {
        let (to, from) = self.peers_of(owner);
        to.iter().map(|&to| send[to]).chain(from.iter().map(|&from| recv[from]))
    }

    /// How many counts the record of `owner` has.
    pub fn record_len(&self, owner: Rank) -> usize {
        let (to, from) = self.peers_of(owner);
        1 + to.len() + from.len()
    }

    /// Where among the `node_counts` a block's size is, given the seat of a rank on its node.
    pub fn count_index(&self, (from, to): Label, seat: impl Fn(Rank) -> usize) -> usize {
        let received_at = || {
            let (owner, peer) = (position(&self.owners, to)?, position(&self.from, from)?);
            Some((owner, self.to.len() + peer))
        };
        let place = self.sent_at((from, to)).or_else(received_at);
        let (owner, index) = place.expect("a rank handles only its own blocks and those it relays");
        seat(self.owners[owner]) + owner * (self.to.len() + self.from.len()) + 1 + index
    }

    /// The places of a block's source among the owners, and of its destination among `to`.
    fn sent_at(&self, (from, to): Label) -> Option<(usize, usize)> {
        Some((position(&self.owners, from)?, position(&self.to, to)?))
    }

    fn peers_of(&self, owner: Rank) -> (&[Rank], &[Rank]) {
        if position(&self.owners, owner).is_some() { (&self.to, &self.from) } else { (&[], &[]) }
    }
}

/// Every block from one of `sources` to one of `destinations`.
pub(crate) fn between(sources: &[Rank], destinations: &[Rank]) -> impl Iterator<Item = Label> {
    sources.iter().flat_map(move |&from| destinations.iter().map(move |&to| (from, to)))
}

fn position(ranks: &[Rank], rank: Rank) -> Option<usize> {
    ranks.binary_search(&rank).ok()
}
