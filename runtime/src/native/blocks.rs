//! Blocks that a rank places as it likes, within what MPI's `int` can say.
//!
//! No rank knows whether the others' blocks fit, so each sees to its own. A block of more than a
//! rank's share of the limit is left out of the library's call by both its ends, and the others are
//! copied together if they lie too far apart.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use collsel_algorithms::{Block, Extent, Problem};

use crate::pmpi::int;

/// One buffer of a call.
#[derive(Default)]
pub struct Placed {
    pub address: *mut u8,
    pub counts: Vec<c_int>,
    pub displacements: Vec<c_int>,
    /// The caller's buffer and blocks, if a copy stands in for them.
    original: Option<(*mut u8, Vec<Block>)>,
    copy: Vec<MaybeUninit<u8>>,
}

/// The longest block that the library gets, among `size` ranks.
pub(super) fn share_bytes(problem: &Problem, size: usize, limit_bytes: usize) -> usize {
    if problem.collective.has_private_counts() { limit_bytes / size } else { limit_bytes }
}

/// The problem of this rank's blocks that the library does not get, if it has any.
pub fn too_long(problem: &Problem, size: usize, limit_bytes: usize) -> Option<Problem> {
    let Extent::Varying { send, recv, .. } = &problem.extent else { return None };
    let share_bytes = share_bytes(problem, size, limit_bytes);
    (problem.collective.has_private_counts() && problem.bytes() > share_bytes).then(|| {
        let [send, recv] = [send, recv].map(|list| only(list, |bytes| bytes > share_bytes));
        Problem { extent: Extent::Varying { send, recv, node_counts: Vec::new() }, ..*problem }
    })
}

/// The `blocks`, of which those that are not `wanted` become empty.
pub(super) fn only(blocks: &[Block], wanted: impl Fn(usize) -> bool) -> Vec<Block> {
    blocks.iter().map(|&block| if wanted(block.bytes) { block } else { Block::default() }).collect()
}

impl Placed {
    /// The `blocks` at `address`, or else room for a copy: if one ends past `limit_bytes`, or all
    /// are empty, since the address of nothing may mean something to MPI.
    pub fn new(address: *mut u8, blocks: Vec<Block>, limit_bytes: usize) -> Self {
        let start = |block: &Block| if block.bytes > 0 { block.offset } else { 0 };
        let counts = Vec::from_iter(blocks.iter().map(|block| int(block.bytes)));
        let end = blocks.iter().map(|block| start(block) + block.bytes).max().unwrap_or(0);
        if (1..=limit_bytes).contains(&end) {
            let displacements = blocks.iter().map(|block| int(start(block))).collect();
            return Self { address, counts, displacements, ..Self::default() };
        }
        let place = |end: &mut c_int, count: &c_int| Some(std::mem::replace(end, *end + count));
        let displacements = counts.iter().scan(0, place).collect();
        let mut copy = Vec::with_capacity(blocks.iter().map(|it| it.bytes).sum::<usize>().max(1));
        let original = Some((address, blocks));
        Self {
            address: Vec::<MaybeUninit<u8>>::as_mut_ptr(&mut copy).cast(),
            counts,
            displacements,
            original,
            copy,
        }
    }

    /// Fills the copy, if there is one, or else `writes_back` from it.
    ///
    /// # Safety
    /// The caller's blocks are valid for that.
    pub unsafe fn transfer(&mut self, writes_back: bool) {
        let Some((address, blocks)) = &self.original else { return };
        for (block, &start) in blocks.iter().zip(&self.displacements) {
            let own = self.copy.as_mut_ptr().cast::<u8>().wrapping_add(start as usize);
            let theirs = address.wrapping_add(block.offset);
            let (from, into) = if writes_back { (own, theirs) } else { (theirs, own) };
            // SAFETY: the same contract, and the copy has room for every block.
            unsafe { into.copy_from_nonoverlapping(from, block.bytes) };
        }
    }
}
