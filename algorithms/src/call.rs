//! A problem in terms of spans, so that an algorithm can also run on part of another's data.

use crate::schedule::{Buffer, Span};
use crate::{Block, Collective, Extent, Problem, Rank};

/// The data that an algorithm works on.
///
/// In place, the missing buffer's span lies inside the other. Nothing else tells an algorithm
/// that the call is in place: the builder drops the copies that have nothing to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call<'a> {
    /// What this rank contributes; empty if nothing.
    pub input: Span,
    /// Where this rank's result goes; empty if it gets none.
    pub output: Span,
    pub root: Rank,
    /// The blocks of `input`, where they vary.
    pub send: &'a [Block],
    /// The blocks of `output`, where they vary.
    pub recv: &'a [Block],
    /// See [`Extent::Varying`].
    pub node_counts: &'a [usize],
}

impl<'a> Call<'a> {
    pub const BARRIER: Self = Self::new(Span::EMPTY, Span::EMPTY, 0);

    pub const fn new(input: Span, output: Span, root: Rank) -> Self {
        Self { input, output, root, send: &[], recv: &[], node_counts: &[] }
    }

    pub const fn bcast(data: Span, root: Rank) -> Self {
        Self::new(data, data, root)
    }

    pub fn of(problem: &'a Problem, rank: Rank, size: usize) -> Self {
        use Collective::*;
        let Problem { collective, root, .. } = *problem;
        let mut call = Self::new(Span::EMPTY, Span::EMPTY, root);
        let (input_bytes, output_bytes) = match &problem.extent {
            Extent::Even(bytes) => {
                let (inputs, outputs) = block_counts(collective, rank == root, size);
                (inputs * bytes, outputs * bytes)
            }
            Extent::Varying { send, recv, node_counts } => {
                call = Self { send, recv, node_counts, ..call };
                (end_of(send), end_of(recv))
            }
        };
        call.input = Span::start_of(Buffer::Input, input_bytes);
        call.output = Span::start_of(Buffer::Output, output_bytes);

        if problem.in_place || collective == Bcast {
            let own = |whole: Span, blocks: &[Block], bytes| {
                whole.part(blocks.get(rank).map_or(rank * bytes, |block| block.offset), bytes)
            };
            match collective {
                Scatter | Scatterv => call.output = own(call.input, call.send, output_bytes),
                Gather | Gatherv | Allgather | Allgatherv => {
                    call.input = own(call.output, call.recv, input_bytes);
                }
                _ => call.input.buffer = Buffer::Output,
            }
        }
        call
    }
}

/// How many even blocks the input and the output hold.
fn block_counts(collective: Collective, is_root: bool, size: usize) -> (usize, usize) {
    use Collective::*;
    let at_root = usize::from(is_root);
    match collective {
        Barrier => (0, 0),
        Bcast | Allreduce | Scan | Exscan => (1, 1),
        Reduce => (1, at_root),
        Gather | Gatherv => (1, at_root * size),
        Scatter | Scatterv => (at_root * size, 1),
        Allgather | Allgatherv => (1, size),
        ReduceScatter | ReduceScatterBlock => (size, 1),
        Alltoall | Alltoallv | Alltoallw => (size, size),
    }
}

fn end_of(blocks: &[Block]) -> usize {
    blocks.iter().map(|block| block.offset + block.bytes).max().unwrap_or(0)
}
