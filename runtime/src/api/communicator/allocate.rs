//! Allocates buffers in the nodes' shared memory.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use collsel_algorithms::Rank;
use collsel_system::memory;

use super::Communicator;
use crate::op::Sum;
use crate::transport::shm::{Areas, Arena, DescriptorSocket, Lease};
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
    socket: u64,
    secret: u64,
}

impl Communicator {
    /// Collective: a buffer of `len` zeroed elements, which this communicator's other ranks on the
    /// node read in place when a collective sends from it. Lengths may differ from rank to rank.
    ///
    /// It serves every communicator that derives from the same [`new`](Self::new). Allocating takes
    /// three small collectives and several system calls, so keep a buffer for many calls.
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
        let socket = DescriptorSocket::open();
        let wishes = self.exchange_wishes(len.saturating_mul(size_of::<T>()), &socket)?;
        self.check_room(&wishes)?;
        let lease = if self.machine().shared_memory { self.lease(&wishes, &socket)? } else { None };
        Ok(match lease {
            // SAFETY: this rank's area has the size that it wished for.
            Some(lease) => unsafe { SharedBuffer::shared(lease, len) },
            None => SharedBuffer::ordinary(len),
        })
    }

    fn exchange_wishes(&self, bytes: usize, socket: &DescriptorSocket) -> Result<Vec<Wish>> {
        let system = rustix::system::sysinfo();
        let memory_bytes = system.totalram as usize * system.mem_unit as usize;
        let tightest = memory::limits().into_iter().min_by_key(|limit| limit.free_bytes);
        let (group, free_bytes) = tightest.map_or((0, u64::MAX), |it| (it.group, it.free_bytes));
        let own =
            [bytes as u64, memory_bytes as u64, group, free_bytes, socket.name, socket.secret];
        let mut all = vec![[0; 6]; self.size()];
        self.allgather(own, all.as_flattened_mut())?;
        let wish = |[bytes, memory_bytes, group, free_bytes, socket, secret]: [u64; 6]| Wish {
            bytes,
            memory_bytes,
            group,
            free_bytes,
            socket,
            secret,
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

    /// Collective: this rank's area in a new arena of its node, if every node can have one.
    fn lease(&self, wishes: &[Wish], socket: &DescriptorSocket) -> Result<Option<Lease>> {
        let ranks = self.endpoint.group.neighbours();
        let index = ranks.iter().position(|&rank| rank == self.rank()).expect("its own node");
        let areas = Areas::new(ranks.iter().map(|&rank| wishes[rank].bytes as usize));
        let (id, is_alone) = (wishes[ranks[0]].secret, ranks.len() == 1);

        let distribute = || {
            let file = areas.create(id)?;
            ranks.iter().try_for_each(|&rank| DescriptorSocket::send(&file, wishes[rank].socket))
        };
        if !self.all_succeed(index > 0 || is_alone || distribute().is_ok())? {
            return Ok(None);
        }

        // The arena is listed before the vote, since a peer may lend from it right afterwards.
        let attach = || -> io::Result<_> {
            let arena = Arc::new(Arena::map(&socket.receive()?, id, &areas, index)?);
            self.list(arena.clone(), ranks);
            Ok(arena)
        };
        let arena = if is_alone { None } else { attach().ok() };
        let verdict = self.all_succeed(is_alone || arena.is_some());
        if verdict != Ok(true) {
            self.runtime()
                .driver
                .engine()
                .resources
                .transports
                .shm
                .iter_mut()
                .for_each(|it| it.remove_arena(id));
            return verdict.map(|_| None);
        }
        // SAFETY: the arena is new.
        Ok(arena.map(|arena| unsafe { Lease::new(arena) }))
    }

    /// Tells the transport of an arena that `ranks` share.
    fn list(&self, arena: Arc<Arena>, ranks: &[Rank]) {
        let mut engine = self.runtime().driver.engine();
        let shm = engine.resources.transports.shm();
        let peers = ranks
            .iter()
            .filter_map(|&rank| shm.peer(self.endpoint.group.members.get(rank)))
            .collect();
        shm.add_arena(arena, peers);
    }

    fn all_succeed(&self, succeeded: bool) -> Result<bool> {
        let mut failures = u64::from(!succeeded);
        self.allreduce_in_place(&mut failures, Sum)?;
        Ok(failures == 0)
    }
}
