//! Transfers out of an [`Arena`], which the receiver copies or reduces from where they lie.
//!
//! ```text
//! Lent ->   receiver reads   <- Taken
//! ```
//!
//! The sender alone decides, by the address of its data, and a receiver takes a loan in place of
//! packets or an offer. So no plan depends on where any rank's buffers are. The sender's data stays
//! unchanged until it is taken, as the checker proves of every send.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arena::Arena;
use super::message::{Control, Loan};
use super::{Progress, SharedMemory};
use crate::transport::Tag;

/// The arenas that this rank maps. Holding them keeps their addresses from being used again while
/// they are listed.
pub struct Arenas {
    /// The shortest message that may be lent, which none is while there are no arenas.
    least_bytes: usize,
    /// By the address of this rank's area, each with the peers that map it, in order.
    by_address: BTreeMap<usize, (Arc<Arena>, Box<[usize]>)>,
    by_id: FxHashMap<u64, Arc<Arena>>,
}

/// How many peers have been told of a loan, and how many have taken it.
#[derive(Clone, Copy, Default)]
pub struct Lending {
    told: u32,
    taken: u32,
}

impl Default for Arenas {
    fn default() -> Self {
        Self { least_bytes: usize::MAX, by_address: BTreeMap::new(), by_id: FxHashMap::default() }
    }
}

impl SharedMemory {
    /// Lists `arena`, which `peers` map too, and unmaps those that all their ranks have dropped.
    pub fn add_arena(&mut self, arena: Arc<Arena>, mut peers: Box<[usize]>) {
        peers.sort_unstable();
        self.arenas.by_id.insert(arena.id, arena.clone());
        self.arenas.by_address.insert(arena.area().start.addr(), (arena, peers));
        self.retain_arenas(Arena::is_in_use);
    }

    /// Forgets an arena that will never be leased.
    pub fn remove_arena(&mut self, id: u64) {
        self.retain_arenas(|arena| arena.id != id);
    }

    /// The shortest message that is lent if it lies in an arena.
    pub fn direct_read_bytes(&self) -> usize {
        self.parameters.direct_read_bytes
    }

    /// Whether a message of `data` to `peers` is one to [`lend`](Self::lend).
    #[inline]
    pub fn lends(&self, peers: &[usize], (data, bytes): (*const u8, usize)) -> bool {
        bytes >= self.arenas.least_bytes && self.loan(peers, data, bytes).is_some()
    }

    /// Takes the sender's next step, unless the message has to travel another way. The answer to
    /// that is the same throughout a transfer, since its buffer outlives it.
    #[inline]
    pub fn lend(
        &mut self,
        peers: &[usize],
        tag: Tag,
        (data, bytes): (*const u8, usize),
        state: &mut Lending,
    ) -> Option<Progress> {
        if bytes < self.arenas.least_bytes {
            return None;
        }
        self.step_loan(peers, tag, (data, bytes), state)
    }

    /// Where this rank can read the `bytes` that `peer` has lent, until it says they are taken.
    pub(super) fn borrow(&mut self, peer: usize, loan: Loan, bytes: usize) -> *const u8 {
        if loan.bytes != bytes {
            self.mismatch(peer, bytes);
        }
        self.counters.direct_reads += 1;
        let arena = self.arenas.by_id.get(&loan.arena);
        arena.and_then(|it| it.address_of(loan.offset, bytes)).expect("a loan from a mapped arena")
    }

    #[inline(never)]
    fn step_loan(
        &mut self,
        peers: &[usize],
        tag: Tag,
        (data, bytes): (*const u8, usize),
        state: &mut Lending,
    ) -> Option<Progress> {
        let mut progress = Progress::Idle;
        if (state.told as usize) < peers.len() {
            let lent = Control::Lent(self.loan(peers, data, bytes)?);
            while let Some(&peer) = peers.get(state.told as usize)
                && self.links[peer].post_control(tag, lent)
            {
                state.told += 1;
                progress = Progress::Moved;
            }
            if progress == Progress::Moved {
                return Some(progress);
            }
            self.check_receivers(&peers[state.told as usize..]);
        }
        while state.taken < state.told
            && self.expect(peers[state.taken as usize], tag.reply(), Control::Taken, bytes)
                == Progress::Done
        {
            state.taken += 1;
            progress = Progress::Moved;
        }
        Some(if state.taken as usize == peers.len() { Progress::Done } else { progress })
    }

    #[inline(never)]
    fn loan(&self, peers: &[usize], data: *const u8, bytes: usize) -> Option<Loan> {
        let (_, (arena, readers)) = self.arenas.by_address.range(..=data.addr()).next_back()?;
        let loan = Loan { arena: arena.id, offset: arena.offset_of(data, bytes)?, bytes };
        peers.iter().all(|peer| readers.binary_search(peer).is_ok()).then_some(loan)
    }

    fn retain_arenas(&mut self, keep: impl Fn(&Arena) -> bool) {
        let Arenas { least_bytes, by_address, by_id } = &mut self.arenas;
        by_id.retain(|_, arena| keep(arena));
        by_address.retain(|_, (arena, _)| by_id.contains_key(&arena.id));
        *least_bytes =
            if by_id.is_empty() { usize::MAX } else { self.parameters.direct_read_bytes };
        self.counters.mapped_allocations = by_id.len();
    }
}
