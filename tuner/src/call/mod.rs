//! All that the tuner knows about each collective: its buffers, its result, and how to call it.

mod arguments;
mod native;
mod run;

use std::ops::Range;
use std::time::{Duration, Instant};

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::Rank;

pub(crate) use arguments::{Arguments, Piece};
pub(crate) use native::NativeCall;

use crate::Result;

/// One rank's view of one call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CallSpec {
    pub collective: Collective,
    /// The elements in a block, or the scale of `counts`.
    pub count: usize,
    /// `Even`, unless the collective's blocks may vary.
    pub counts: Counts,
    /// Whether blocks lie out of order and with gaps. Only for calls with displacements.
    pub shuffled: bool,
    pub root: Rank,
    pub in_place: bool,
    pub rank: Rank,
    pub ranks: usize,
}

/// How the lengths of a call's blocks follow from its `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Counts {
    /// All have it.
    Even,
    /// It is their mean. A quarter are empty, and the others grow steadily.
    Skewed,
    /// 1, 2, 3 and so on, times it.
    Rising,
    /// 0, 1 and itself, in turn.
    Extreme,
    /// Drawn from a seed: a quarter are empty, and the others have up to twice as much.
    Random(u64),
}

impl CallSpec {
    /// A call with even blocks and root 0 that is not in place.
    pub fn even(collective: Collective, count: usize, rank: Rank, ranks: usize) -> Self {
        let counts = Counts::Even;
        Self { collective, count, counts, shuffled: false, root: 0, in_place: false, rank, ranks }
    }

    /// The length of the block that belongs to `owner`.
    fn count_of(&self, owner: Rank) -> usize {
        self.count_between(0, owner)
    }

    /// The length of the block that `from` sends `to`. In place, it is the same both ways.
    fn count_between(&self, from: Rank, to: Rank) -> usize {
        let Self { count, ranks, .. } = *self;
        let (from, to) = if self.in_place { (from.min(to), from.max(to)) } else { (from, to) };
        match self.counts {
            Counts::Even => count,
            Counts::Skewed => {
                let (empty, place) = (ranks / 4, (from + to) % ranks);
                let square = |place: usize| (place.saturating_sub(empty) as u128).pow(2);
                let before = |place| (count * ranks) as u128 * square(place) / square(ranks);
                (before(place + 1) - before(place)) as usize
            }
            Counts::Rising => count * (1 + 2 * from + to),
            Counts::Extreme => [0, 1, count][(2 * from + to) % 3],
            Counts::Random(seed) => match bits(seed, from, to) as usize {
                bits if bits % 4 == 0 => 0,
                bits => 1 + (bits / 4) % (2 * count).max(1),
            },
        }
    }

    /// A block for each rank. Each rank, and each of its buffers, has a shuffle of its own.
    fn blocks(&self, buffer: u64, count: impl Fn(Rank) -> usize) -> Vec<Range<usize>> {
        let draw = |peer| if self.shuffled { bits(buffer, self.rank, peer) as usize } else { 0 };
        let mut order: Vec<Rank> = (0..self.ranks).collect();
        order.sort_by_key(|&peer| draw(peer));
        let (mut blocks, mut end) = (vec![0..0; self.ranks], 0);
        for peer in order {
            let start = end + draw(peer) % 3;
            end = start + count(peer);
            blocks[peer] = start..end;
        }
        blocks
    }
}

/// The collectives that `asked` names, each once and in MPI's order; all of them if it is empty.
pub(crate) fn collectives(asked: &[Collective]) -> Vec<Collective> {
    Collective::ALL.into_iter().filter(|c| asked.is_empty() || asked.contains(c)).collect()
}

pub(crate) fn has_in_place(collective: Collective) -> bool {
    !matches!(collective, Barrier | Bcast)
}

/// Whether some buffer has a block for every rank.
pub(crate) fn has_blocks(collective: Collective) -> bool {
    !matches!(collective, Barrier | Bcast | Reduce | Allreduce | Scan | Exscan)
}

/// Whether each rank places its blocks as it likes.
pub(crate) fn has_displacements(collective: Collective) -> bool {
    collective.varies() && collective != ReduceScatter
}

/// Random bits that every rank can compute for any other.
#[inline]
pub(crate) fn bits(seed: u64, rank: usize, index: usize) -> u64 {
    let stir = |bits: u64, word: u64| {
        let product = (bits ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ (product >> 29)
    };
    stir(stir(stir(stir(0x5851_f42d_4c95_7f2d, seed), rank as u64), index as u64), 0)
}

/// Whether `barrier` held this rank back while one rank came `delay` late.
///
/// No rank leaves `meet` before all have entered it, so the late rank's sleep starts after every
/// rank's stopwatch. That needs no common clock, and a busy machine cannot fail a right barrier.
pub(crate) fn holds_back(
    meet: impl FnOnce() -> Result<()>,
    barrier: impl FnOnce() -> Result<()>,
    is_late: bool,
    delay: Duration,
) -> Result<bool> {
    let start = Instant::now();
    meet()?;
    if is_late {
        // With room for clocks that run at different rates.
        std::thread::sleep(delay.mul_f64(1.1));
    }
    barrier()?;
    Ok(start.elapsed() >= delay)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skewed_counts_keep_the_mean_that_steers_the_choice() {
        let counts = |count, ranks| {
            let call =
                CallSpec { counts: Counts::Skewed, ..CallSpec::even(Allgatherv, count, 0, ranks) };
            (0..ranks).map(|owner| call.count_of(owner)).collect::<Vec<_>>()
        };
        assert_eq!(counts(9, 4), [0, 4, 12, 20]);
        for ranks in 1..20 {
            assert_eq!(counts(7, ranks).iter().sum::<usize>(), 7 * ranks);
        }
    }

    #[test]
    fn shuffled_blocks_are_out_of_order_with_gaps() {
        let blocks =
            CallSpec { shuffled: true, ..CallSpec::even(Gatherv, 5, 0, 8) }.blocks(0, |_| 5);
        assert!(!blocks.is_sorted_by_key(|block| block.start));
        assert!(blocks.iter().any(|block| block.end > 8 * 5));
    }
}
