//! A call with its types erased.

use collsel_algorithms::{Collective, Extent, Problem, Rank};

use crate::op::Reduction;

/// One rank's arguments, already checked against each other.
#[derive(Clone)]
pub struct Arguments {
    pub problem: Problem,
    pub input: *const u8,
    pub output: *mut u8,
    pub reduction: Reduction,
    /// Whether the call came in MPI's terms, so that its caller can pass it on to the library.
    pub is_foreign: bool,
}

impl Arguments {
    /// Forgets the buffer that only the root uses, unless `rank` is the root: MPI libraries
    /// complain of some addresses even where they are to be ignored.
    #[inline(always)]
    pub fn new(
        problem: Problem,
        rank: Rank,
        mut input: *const u8,
        mut output: *mut u8,
        reduction: Reduction,
    ) -> Self {
        match problem.collective {
            _ if rank == problem.root => {}
            Collective::Reduce | Collective::Gather | Collective::Gatherv => {
                output = std::ptr::null_mut()
            }
            Collective::Scatter | Collective::Scatterv => input = std::ptr::null(),
            _ => {}
        }
        Self { problem, input, output, reduction, is_foreign: false }
    }

    /// Whether the call names places that other ranks do not know. No rank can then tell that all
    /// of them fit MPI's `int`.
    pub fn has_private_places(&self) -> bool {
        self.problem.collective.has_private_counts()
            || self.problem.collective == Collective::Allgatherv
    }

    /// The longest buffer of any of `size` ranks, in a call with no private places.
    pub fn largest_buffer_bytes(&self, size: usize) -> usize {
        use Collective::*;
        match (&self.problem.extent, self.problem.collective) {
            (Extent::Varying { send, .. }, _) => send.iter().map(|block| block.bytes).sum(),
            (Extent::Even(bytes), Bcast | Reduce | Allreduce | Scan | Exscan) => *bytes,
            (Extent::Even(bytes), _) => bytes.saturating_mul(size),
        }
    }
}
