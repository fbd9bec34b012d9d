//! One call of a collective, as one rank knows it.

use crate::{Collective, Rank};

/// What one rank is asked to do: everything that its schedule depends on, but the layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    /// The collective.
    pub collective: Collective,
    /// How much data there is, and where.
    pub extent: Extent,
    /// The unit that a reduction cannot split; 1 where data is only moved.
    pub element_bytes: usize,
    /// The root; 0 where the collective has none.
    pub root: Rank,
    /// Whether this rank passed `MPI_IN_PLACE`.
    ///
    /// Its contribution then lies in the output buffer, where MPI puts it, and there is no input
    /// buffer. Scatter and scatterv are the reverse: the root's block stays in the input buffer,
    /// and there is no output buffer. Bcast uses only the output buffer and leaves this false.
    ///
    /// No other rank knows it, so messages must not depend on it.
    pub in_place: bool,
}

/// The sizes and places of a call's blocks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// Every block has this many bytes, and blocks lie back to back in rank order.
    /// For bcast, reduce, allreduce and the scans the block is the whole vector.
    Even(usize),
    /// Blocks differ. A list has one block for each rank, one for this rank alone, or none:
    ///
    /// | Collective | `send` | `recv` |
    /// |---|---|---|
    /// | allgatherv | own | each |
    /// | gatherv | own | each at the root, else none |
    /// | scatterv | each at the root, else none | own |
    /// | alltoallv, alltoallw | each | each |
    /// | reduce_scatter | each, back to back | own |
    ///
    /// An own block has offset 0. In place, the list for the missing buffer still gives the
    /// right lengths; for alltoallv and alltoallw it equals `recv`.
    Varying {
        /// The blocks of the input buffer.
        send: Vec<Block>,
        /// The blocks of the output buffer.
        recv: Vec<Block>,
        /// For an algorithm that relays blocks of private sizes: what the
        /// [`CountExchange`](crate::CountExchange) gave this rank. Otherwise empty.
        node_counts: Vec<usize>,
    },
}

/// One rank's part of a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    /// Bytes from the start of the buffer.
    pub offset: usize,
    /// The length in bytes.
    pub bytes: usize,
}

impl Problem {
    /// A call with even blocks of `bytes`, bytes as elements, root 0, not in place.
    pub fn even(collective: Collective, bytes: usize) -> Self {
        Self { collective, extent: Extent::Even(bytes), element_bytes: 1, root: 0, in_place: false }
    }

    /// Whether every rank can tell that no rank has anything to do.
    pub fn is_known_to_be_empty(&self) -> bool {
        match &self.extent {
            Extent::Even(bytes) => *bytes == 0 && self.collective != Collective::Barrier,
            Extent::Varying { send, recv, .. } => {
                !self.collective.has_private_counts()
                    && send.iter().chain(recv).all(|block| block.bytes == 0)
            }
        }
    }

    /// The size that rules go by: the (mean) block, which is the same on every rank. Where the counts
    /// are private it is this rank's longest block, and rules go by the greatest of those.
    pub fn bytes(&self) -> usize {
        match &self.extent {
            Extent::Even(bytes) => *bytes,
            Extent::Varying { send, recv, .. } if self.collective.has_private_counts() => {
                send.iter().chain(recv).map(|block| block.bytes).max().unwrap_or(0)
            }
            Extent::Varying { send, recv, .. } => {
                let each = if self.collective == Collective::Allgatherv { recv } else { send };
                each.iter().map(|block| block.bytes).sum::<usize>() / each.len().max(1)
            }
        }
    }
}

impl Block {
    /// Blocks of the given lengths, with no gaps.
    pub(crate) fn back_to_back(lengths: impl Iterator<Item = usize>) -> Vec<Self> {
        let place = |end: &mut usize, bytes| {
            *end += bytes;
            Some(Self { offset: *end - bytes, bytes })
        };
        lengths.scan(0, place).collect()
    }
}
