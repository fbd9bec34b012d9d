//! The exchange of counts that precedes an algorithm which relays blocks of private sizes.
//!
//! Each rank has a **record** for every rank of its node, itself included. In gatherv and scatterv
//! that is the size of its own block. In alltoallv and alltoallw it is the size of its block for
//! that rank, and then the sizes of those of its blocks that the rank may relay.

use crate::builder::Builder;
use crate::patterns::{Blocks, allgather};
use crate::relayed::Relayed;
use crate::schedule::{Buffer, Span};
use crate::{Algorithm, Block, Collective, Extent, Layout, Problem, Rank, Schedule};

/// How one rank gets the `node_counts` that an algorithm needs if it [`relays`](Algorithm::relays).
///
/// The [`schedule`](Self::schedule) runs on bytes. Its input is [`outgoing`](Self::outgoing), and
/// its output is the `node_counts`, of which there are [`incoming_len`](Self::incoming_len).
#[derive(Clone, Copy, Debug)]
pub struct CountExchange<'a> {
    /// The algorithm that needs the counts.
    pub algorithm: &'a Algorithm,
    /// Where the ranks are.
    pub layout: &'a Layout,
    /// The rank whose part this is.
    pub rank: Rank,
}

impl CountExchange<'_> {
    /// One round inside the node.
    pub fn schedule(&self) -> Schedule {
        let (sent, received) = (self.sent(), self.received());
        Builder::build(self.layout, self.rank, 1, |b| {
            b.within_node(|b| {
                let whole = |buffer, blocks| Blocks::listed(span_of(buffer, blocks), blocks);
                let (sent, received) =
                    (whole(Buffer::Input, &sent), whole(Buffer::Output, &received));
                b.copy(sent.get(b.rank()), received.get(b.rank()));
                if self.has_one_record() {
                    return allgather::multicast(b, received, None);
                }
                b.others().for_each(|member| b.send(member, sent.get(member)));
                b.others().for_each(|member| b.recv(member, received.get(member)));
            });
        })
    }

    /// The counts of this rank's `problem` that it tells the others.
    pub fn outgoing(&self, problem: &Problem) -> Vec<usize> {
        let readers = if self.has_one_record() { &[self.rank] } else { self.neighbours() };
        let record = |&reader| record(problem, self.rank, reader, &self.relayed_by(reader));
        readers.iter().flat_map(record).collect()
    }

    /// How many counts this rank gets.
    pub fn incoming_len(&self) -> usize {
        span_of(Buffer::Output, &self.received()).bytes / size_of::<usize>()
    }

    /// A rank of this node that gives its block another size than this rank's `problem` does, with
    /// the bytes that this rank expects. No schedule may be built from such `node_counts`.
    pub fn mismatch(&self, problem: &Problem, node_counts: &[usize]) -> Option<(Rank, usize)> {
        let Extent::Varying { send, recv, .. } = &problem.extent else { return None };
        let blocks = if problem.collective == Collective::Scatterv { send } else { recv };
        self.neighbours().iter().zip(self.received()).find_map(|(&rank, record)| {
            let expected = blocks.get(rank)?.bytes;
            (expected != node_counts[record.offset / size_of::<usize>()])
                .then_some((rank, expected))
        })
    }

    /// What the exchange gives this rank, from the `problems` of all ranks.
    pub(crate) fn incoming(&self, problems: &[Problem]) -> Vec<usize> {
        let relayed = self.relayed_by(self.rank);
        let record = |&owner: &Rank| record(&problems[owner], owner, self.rank, &relayed);
        self.neighbours().iter().flat_map(record).collect()
    }

    /// Where in the input the record for each rank of the node lies.
    pub(crate) fn sent(&self) -> Vec<Block> {
        if self.has_one_record() {
            return vec![Block { offset: 0, bytes: size_of::<usize>() }; self.neighbours().len()];
        }
        self.records(|reader| self.relayed_by(reader).record_len(self.rank))
    }

    /// Where in the output the record of each rank of the node goes.
    pub(crate) fn received(&self) -> Vec<Block> {
        let relayed = self.relayed_by(self.rank);
        self.records(|owner| relayed.record_len(owner))
    }

    pub(crate) fn neighbours(&self) -> &[Rank] {
        self.layout.node_ranks(self.layout.node_of(self.rank))
    }

    fn records(&self, len: impl Fn(Rank) -> usize) -> Vec<Block> {
        Block::back_to_back(self.neighbours().iter().map(|&rank| len(rank) * size_of::<usize>()))
    }

    /// Whether a rank tells all the others the same.
    fn has_one_record(&self) -> bool {
        self.algorithm.collective().is_rooted()
    }

    fn relayed_by(&self, rank: Rank) -> Relayed {
        (self.algorithm.entry().relayed)(self.layout, rank, self.algorithm.arguments())
    }
}

/// What `owner`, whose `problem` it is, tells a `reader` that has `relayed` to pass on.
fn record(problem: &Problem, owner: Rank, reader: Rank, relayed: &Relayed) -> Vec<usize> {
    let Extent::Varying { send, recv, .. } = &problem.extent else { return Vec::new() };
    let first = match problem.collective {
        Collective::Gatherv => send[0],
        Collective::Scatterv => recv[0],
        _ => send[reader],
    };
    [first].into_iter().chain(relayed.blocks_of(owner, send, recv)).map(|it| it.bytes).collect()
}

fn span_of(buffer: Buffer, blocks: &[Block]) -> Span {
    Span::start_of(buffer, blocks.last().map_or(0, |last| last.offset + last.bytes))
}
