//! The circulant graph, and Träff's round-optimal broadcast schedules on it.

use std::ops::Range;

use crate::builder::Builder;

/// Which segment one member sends and receives in each round of a broadcast from member 0.
///
/// Rounds come in cycles, with one round for each skip. A member's *base* is the segment of each
/// cycle that it gets in that same cycle; it gets the others in the next.
pub(crate) struct Circulant {
    skips: Vec<usize>,
    /// For each round of a cycle, the segment relative to the cycle's first.
    sends: Vec<Option<isize>>,
    receives: Vec<Option<isize>>,
    segments: usize,
    /// Rounds at the start that are left idle so that the last cycle is whole.
    idle: usize,
}

/// 1, ..., `size`, each being half the next, rounded up.
pub(crate) fn skips(size: usize) -> Vec<usize> {
    let halve = |&skip: &usize| (skip > 1).then(|| skip.div_ceil(2));
    let mut skips: Vec<_> = std::iter::successors(Some(size), halve).collect();
    skips.reverse();
    skips
}

impl Circulant {
    /// The schedule for `segments` segments; none if there is nothing to move.
    pub fn new(b: &Builder, segments: usize) -> Option<Self> {
        let skips = skips(b.size());
        let cycle = skips.len() - 1;
        (cycle > 0 && segments > 0).then(|| Self {
            sends: (0..cycle)
                .map(|k| receives_until(&skips, b.after(skips[k]), k + 1)[k])
                .collect(),
            receives: receives(&skips, b.rank()),
            idle: (segments - 1).next_multiple_of(cycle) - (segments - 1),
            segments,
            skips,
        })
    }

    /// The rounds in a cycle.
    pub fn cycle(&self) -> usize {
        self.skips.len() - 1
    }

    pub fn cycles(&self) -> usize {
        (self.idle + self.segments - 1) / self.cycle() + 1
    }

    /// How far ahead this round's messages go.
    pub fn skip(&self, round: usize) -> usize {
        self.skips[round % self.cycle()]
    }

    pub fn sent(&self, round: usize) -> Option<usize> {
        self.segment(&self.sends, round)
    }

    pub fn received(&self, round: usize) -> Option<usize> {
        self.segment(&self.receives, round)
    }

    /// Whether this member sends `segment`, which it has by now, in `round` or later.
    pub fn sends_from(&self, round: usize, segment: usize) -> bool {
        let end = (round + 2 * self.cycle()).min(self.cycles() * self.cycle());
        (round..end).any(|round| self.sent(round) == Some(segment))
    }

    fn segment(&self, table: &[Option<isize>], round: usize) -> Option<usize> {
        let k = round % self.cycle();
        let segment = (round - k).checked_add_signed(table[k]? - self.idle as isize)?;
        Some(segment.min(self.segments - 1))
    }
}

/// What `member` receives in each round of a cycle; nothing if it is the root.
fn receives(skips: &[usize], member: usize) -> Vec<Option<isize>> {
    receives_until(skips, member, skips.len() - 1)
}

/// Likewise for the first `rounds` only, which spares the widest searches.
fn receives_until(skips: &[usize], member: usize, rounds: usize) -> Vec<Option<isize>> {
    let (cycle, size) = (skips.len() - 1, skips[skips.len() - 1]);
    if member == 0 {
        return vec![None; rounds];
    }
    // The bases, as a set of bits, of the members that are `distances` behind this one.
    let behind = |distances: Range<usize>| {
        let first = (member + size + 1 - distances.end) % size;
        let end = first + distances.len();
        bases(skips, first..end.min(size)) | bases(skips, 0..end.saturating_sub(size))
    };
    let own = behind(0..1).ilog2();
    let mut taken = 1 << own;
    let segments = skips.windows(2).take(rounds).map(|pair| {
        let new = behind(pair[0]..pair[1]) & !taken;
        let base = if new != 0 { new } else { behind(pair[1]..pair[1] + 1) }.ilog2();
        taken |= 1 << base;
        Some(if base as usize == cycle { own as isize } else { base as isize - cycle as isize })
    });
    segments.collect()
}

/// The set of the bases of `members`. The root's is the length of a cycle; that of the member at
/// a skip is the skip's index; and beyond a skip the pattern starts again.
fn bases(skips: &[usize], members: Range<usize>) -> u64 {
    let Range { start, end } = members;
    let below_end = skips.partition_point(|&skip| skip < end);
    if start >= end {
        0
    } else if start <= 1 {
        u64::from(start == 0) << (skips.len() - 1) | ((1 << below_end) - 1)
    } else {
        let skip = skips[below_end - 1];
        let at_skip = u64::from(start <= skip) << (below_end - 1);
        let beyond = start.saturating_sub(skip).max(1)..end - skip;
        bases(skips, start..skip) | at_skip | bases(skips, beyond)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_for_17_ranks_have_their_known_values() {
        let skips = skips(17);
        assert_eq!(skips, [1, 2, 3, 5, 9, 17]);
        assert_eq!(receives(&skips, 9), [-3, -4, -2, -5, 4].map(Some));
        assert_eq!(receives(&skips, 4), [-3, -4, 0, -2, -1].map(Some));
    }

    /// The checker cannot reach large rank counts, so this holds the tables themselves.
    #[test]
    fn every_member_gets_each_segment_once_from_one_that_has_it() {
        for size in (2..600).chain([1023, 1025, 4097, 10_000]) {
            let skips = skips(size);
            let cycle = skips.len() as isize - 1;
            let tables: Vec<Vec<isize>> =
                (0..size).map(|m| receives(&skips, m).into_iter().flatten().collect()).collect();
            for (member, table) in tables.iter().enumerate().skip(1) {
                let mut residues: Vec<_> = table.iter().map(|s| s.rem_euclid(cycle)).collect();
                residues.sort_unstable();
                assert!(residues.into_iter().eq(0..cycle), "{member} of {size}");
                for (k, &segment) in table.iter().enumerate() {
                    let sender = &tables[(member + size - skips[k]) % size];
                    let has = sender.is_empty()
                        || sender[..k].contains(&segment)
                        || sender.contains(&(segment + cycle));
                    assert!(has, "{member} of {size}, round {k}");
                }
            }
        }
    }
}
