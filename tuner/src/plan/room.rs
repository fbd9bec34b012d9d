//! Which cells' buffers fit a rank's memory.

use std::ffi::c_int;

use collsel::{Communicator, InPlace, op};

use crate::call::has_blocks;
use crate::{Cell, Result};

/// A call has an input and an output, and algorithms or the MPI library need about as much again.
const BUFFERS: usize = 4;

/// The limit on a timed call's memory, which is the same on every rank.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    /// For one rank.
    pub bytes: usize,
}

impl Room {
    /// Collective: `asked`, or else an even share of half the memory of the poorest node.
    pub fn agree(control: &Communicator, asked: Option<usize>) -> Result<Self> {
        let mut bytes =
            [asked.unwrap_or(Self::here(control.layout().shape().ranks_per_node).bytes)];
        control.allreduce(InPlace, &mut bytes, op::Min)?;
        Ok(Self { bytes: bytes[0] })
    }

    /// An even share of half of what this node has, or of what its control group may use.
    pub fn here(ranks_per_node: usize) -> Self {
        let system = rustix::system::sysinfo();
        let physical_bytes = system.totalram as usize * system.mem_unit as usize;
        let limits = collsel_system::memory::limits().into_iter().map(|it| it.bytes as usize);
        Self { bytes: limits.fold(physical_bytes, usize::min) / 2 / ranks_per_node }
    }

    pub fn holds(self, cell: Cell, ranks: usize) -> bool {
        let blocks = if has_blocks(cell.collective) { ranks } else { 1 };
        // Alltoallw's displacements are `int`s that count bytes.
        cell.bytes.saturating_mul(blocks) <= (self.bytes / BUFFERS).min(c_int::MAX as usize)
    }
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective::{Allreduce, Alltoall};

    use super::*;

    #[test]
    fn blocks_for_every_rank_must_fit_memory_and_an_int() {
        let holds = |limit, ranks, collective, bytes| {
            Room { bytes: limit }.holds(Cell { collective, bytes }, ranks)
        };
        assert!(
            holds(512 << 20, 64, Allreduce, 128 << 20)
                && !holds(512 << 20, 64, Allreduce, 129 << 20)
        );
        assert!(
            holds(512 << 20, 64, Alltoall, 2 << 20) && !holds(512 << 20, 64, Alltoall, 3 << 20)
        );
        assert!(holds(1 << 40, 256, Alltoall, 7 << 20) && !holds(1 << 40, 256, Alltoall, 8 << 20));
    }
}
