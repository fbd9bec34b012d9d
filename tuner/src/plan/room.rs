//! Which cells' buffers fit a rank's memory.

use std::ffi::c_int;
use std::fs::read_to_string;
use std::path::Path;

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
        let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
        let limit_bytes = group_limit_bytes(Path::new("/sys/fs/cgroup"), &groups);
        Self { bytes: physical_bytes.min(limit_bytes.unwrap_or(usize::MAX)) / 2 / ranks_per_node }
    }

    pub fn holds(self, cell: Cell, ranks: usize) -> bool {
        let blocks = if has_blocks(cell.collective) { ranks } else { 1 };
        // Alltoallw's displacements are `int`s that count bytes.
        cell.bytes.saturating_mul(blocks) <= (self.bytes / BUFFERS).min(c_int::MAX as usize)
    }
}

/// The least `memory.max` of a process's control group and of those above it.
fn group_limit_bytes(root: &Path, groups: &str) -> Option<usize> {
    let own = Path::new(groups.lines().find_map(|line| line.strip_prefix("0::/"))?);
    let limit =
        |group| read_to_string(root.join(group).join("memory.max")).ok()?.trim().parse().ok();
    own.ancestors().filter_map(limit).min()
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

    #[test]
    fn a_jobs_limit_binds_its_steps() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("job/step")).unwrap();
        std::fs::write(root.path().join("job/memory.max"), "4096\n").unwrap();
        std::fs::write(root.path().join("job/step/memory.max"), "max\n").unwrap();
        assert_eq!(group_limit_bytes(root.path(), "1:cpu:/\n0::/job/step\n"), Some(4096));
        assert_eq!(group_limit_bytes(root.path(), "0::/\n"), None);
    }
}
