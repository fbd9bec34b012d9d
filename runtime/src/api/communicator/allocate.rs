//! Allocates buffers in the nodes' shared memory.

use std::collections::BTreeMap;

use collsel_system::memory;

use super::Communicator;
use crate::op::Sum;
use crate::{Element, Error, Result, SharedBuffer};

/// One part in this many of what a control group has left stays for page tables and the program.
const SPARE_SHARE: u64 = 16;

/// What a rank tells the others before an allocation.
#[derive(Clone, Copy)]
struct Wish {
    bytes: u64,
    /// All the memory that its node has.
    memory_bytes: u64,
    /// The control group that has the least memory left for it, and how much that is.
    group: u64,
    free_bytes: u64,
}

impl Communicator {
    /// Collective: a buffer of `len` zeroed elements, which the other ranks on the
    /// node read in place when a collective sends from it. Lengths may differ from rank to rank.
    ///
    /// It serves every communicator that derives from the same [`new`](Self::new). Allocating takes
    /// two small collectives and several system calls, so keep a buffer for many calls.
    ///
    /// A rank that is alone on its node gets ordinary memory, and so do all ranks if shared memory
    /// is off or fails on any: see [`SharedBuffer::is_shared`]. If a node's ranks ask for more
    /// physical memory than it has, or than their control group has left, all ranks get
    /// [`Error::TooLarge`].
    ///
    /// ```
    /// collsel::testing::run("2", |comm| {
    ///     let mut gradients = comm.allocate::<f32>(1 << 16).unwrap();
    ///     gradients.fill(0.5);
    ///     comm.allreduce_in_place(&mut gradients, collsel::op::Sum).unwrap();
    ///     assert_eq!(gradients[..2], [1.0, 1.0]);
    /// });
    /// ```
    pub fn allocate<T: Element>(&self, len: usize) -> Result<SharedBuffer<T>> {
        let bytes = len.saturating_mul(size_of::<T>());
        self.check_room(&self.exchange_wishes(bytes)?)?;
        let allocation = self.runtime().heap.as_ref().map(|heap| heap.allocate(bytes, true));
        let all_have_one = self.all_succeed(allocation.as_ref().is_none_or(|it| it.is_ok()))?;
        Ok(match allocation {
            // SAFETY: it has the size that was asked for.
            Some(Ok(allocation)) if all_have_one => unsafe {
                SharedBuffer::shared(allocation, len)
            },
            _ => SharedBuffer::ordinary(len),
        })
    }

    fn exchange_wishes(&self, bytes: usize) -> Result<Vec<Wish>> {
        let system = rustix::system::sysinfo();
        let memory_bytes = system.totalram as usize * system.mem_unit as usize;
        let tightest = memory::limits().into_iter().min_by_key(|limit| limit.free_bytes);
        let (group, free_bytes) = tightest.map_or((0, u64::MAX), |it| (it.group, it.free_bytes));
        let mut all = vec![[0; 4]; self.size()];
        self.allgather(
            [bytes as u64, memory_bytes as u64, group, free_bytes],
            all.as_flattened_mut(),
        )?;
        let wish = |[bytes, memory_bytes, group, free_bytes]: [u64; 4]| Wish {
            bytes,
            memory_bytes,
            group,
            free_bytes,
        };
        Ok(all.into_iter().map(wish).collect())
    }

    /// Refuses what cannot fit. As with any allocation, less can still be too much for a node.
    fn check_room(&self, wishes: &[Wish]) -> Result<()> {
        (0..self.layout().shape().nodes).try_for_each(|node| {
            let ranks = self.layout().node_ranks(node);
            // What each control group is asked for and has, and under `None` the node itself.
            let mut accounts = BTreeMap::new();
            for wish in ranks.iter().map(|&rank| wishes[rank]) {
                let usable_bytes = wish.free_bytes - wish.free_bytes / SPARE_SHARE;
                for (payer, has) in [(None, wish.memory_bytes), (Some(wish.group), usable_bytes)] {
                    let (bytes, least): &mut (u64, u64) = accounts.entry(payer).or_insert((0, has));
                    (*bytes, *least) = (bytes.saturating_add(wish.bytes), has.min(*least));
                }
            }
            match accounts.into_values().find(|(bytes, has)| bytes > has) {
                Some((bytes, memory_bytes)) => {
                    Err(Error::TooLarge { rank: ranks[0], bytes, memory_bytes })
                }
                None => Ok(()),
            }
        })
    }

    fn all_succeed(&self, succeeded: bool) -> Result<bool> {
        let mut failures = u64::from(!succeeded);
        self.allreduce_in_place(&mut failures, Sum)?;
        Ok(failures == 0)
    }
}
