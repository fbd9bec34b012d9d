//! Which cells' buffers fit these ranks.

use std::ffi::c_int;

use collsel::{Communicator, InPlace, op};
use collsel_algorithms::Collective;

use crate::call::has_blocks;
use crate::{Cell, Error, Result, Sizes};

/// The buffers of a node's ranks take at most one part in this many of its memory. Algorithms and
/// the MPI library need about as much again.
const MEMORY_PARTS: u64 = 4;

/// The limit on a timed call's buffers, which is the same on every rank.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    ranks: usize,
    /// For one buffer of one rank.
    buffer_bytes: usize,
}

impl Room {
    /// Collective.
    pub fn agree(control: &Communicator) -> Result<Self> {
        let system = rustix::system::sysinfo();
        let mut memory_bytes = [system.totalram as u64 * u64::from(system.mem_unit)];
        control.allreduce(InPlace, &mut memory_bytes, op::Min)?;
        Ok(Self::new(control.size(), control.layout().shape().ranks_per_node, memory_bytes[0]))
    }

    /// Each collective's cells that fit, and all those that do not. It is an error if none fits.
    pub fn grids(
        self,
        collectives: &[Collective],
        sizes: Sizes,
    ) -> Result<(Vec<Vec<Cell>>, Vec<Cell>)> {
        let split =
            |&collective| sizes.cells(collective).into_iter().partition(|&cell| self.holds(cell));
        let (grids, skipped): (Vec<Vec<Cell>>, Vec<Vec<Cell>>) =
            collectives.iter().map(split).unzip();
        let skipped = skipped.concat();
        match skipped.first() {
            Some(cell) if grids.iter().all(Vec::is_empty) => Err(Error::BadInput(format!(
                "-m: {cell} on {} ranks needs buffers of over {} bytes; ask for smaller sizes",
                self.ranks, self.buffer_bytes
            ))),
            _ => Ok((grids, skipped)),
        }
    }

    fn new(ranks: usize, ranks_per_node: usize, memory_bytes: u64) -> Self {
        let share_bytes = memory_bytes / MEMORY_PARTS / (2 * ranks_per_node as u64);
        // Alltoallw's displacements are `int`s that count bytes.
        Self { ranks, buffer_bytes: share_bytes.min(c_int::MAX as u64) as usize }
    }

    fn holds(self, cell: Cell) -> bool {
        let blocks = if has_blocks(cell.collective) { self.ranks } else { 1 };
        cell.bytes.saturating_mul(blocks) <= self.buffer_bytes
    }
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective::{Allreduce, Alltoall};

    use super::*;

    #[test]
    fn blocks_for_every_rank_must_fit_memory_and_an_int() {
        let holds = |room: Room, collective, bytes| room.holds(Cell { collective, bytes });
        let (small, huge) = (Room::new(64, 8, 8 << 30), Room::new(256, 1, 1 << 40));
        assert!(holds(small, Allreduce, 128 << 20) && !holds(small, Allreduce, 129 << 20));
        assert!(holds(small, Alltoall, 2 << 20) && !holds(small, Alltoall, 3 << 20));
        assert!(holds(huge, Alltoall, 7 << 20) && !holds(huge, Alltoall, 8 << 20));
    }
}
