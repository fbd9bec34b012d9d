//! The members of a communicator.

use std::sync::Arc;

use collsel_algorithms::{Layout, Rank, Schedule};

use crate::executor::{Plan, Terms};
use crate::transport::Transports;

/// Who is in a communicator, where they are, and which of them this rank is.
#[derive(Debug)]
pub struct Group {
    pub layout: Layout,
    pub members: Members,
    pub rank: Rank,
}

/// Each member's rank in the runtime. Equal lists are equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Members {
    /// A duplicate, a row or a column, in a few words.
    #[expect(missing_docs, reason = "the first, the distance to the next, and how many")]
    Strided { start: Rank, stride: usize, len: usize },
    /// Any other.
    Listed(Arc<[u32]>),
}

impl Group {
    /// The plan for a schedule of this rank.
    pub fn lower(&self, schedule: &Schedule, terms: Terms, transports: &Transports) -> Plan {
        Plan::new(schedule, terms, &|member| self.members.get(member), transports)
    }

    /// The group of some `members` of the runtime, whose own group this is. This rank is among them.
    pub fn subset(&self, members: Members) -> Self {
        let (layout, rank) = match &members {
            &Members::Strided { start, stride, len } => {
                (self.layout.strided(start, stride, len), (self.rank - start) / stride)
            }
            Members::Listed(listed) => {
                let ranks = Vec::from_iter(listed.iter().map(|&rank| rank as Rank));
                let rank = ranks.iter().position(|&rank| rank == self.rank).expect("a member");
                (self.layout.subset(&ranks), rank)
            }
        };
        Self { layout, members, rank }
    }
}

impl Members {
    /// All of `len` ranks, in order.
    pub fn all(len: usize) -> Self {
        Self::Strided { start: 0, stride: 1, len }
    }

    /// Those of a list that is not empty.
    pub fn of(ranks: &[Rank]) -> Self {
        let stride = ranks.get(1).map_or(1, |second| second.saturating_sub(ranks[0]));
        match ranks.windows(2).all(|pair| pair[1] == pair[0] + stride) {
            true => Self::Strided { start: ranks[0], stride, len: ranks.len() },
            false => Self::Listed(ranks.iter().map(|&rank| rank as u32).collect()),
        }
    }

    /// How many there are.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "a group has a member")]
    pub fn len(&self) -> usize {
        match self {
            Self::Strided { len, .. } => *len,
            Self::Listed(ranks) => ranks.len(),
        }
    }

    /// The runtime's rank of `member`.
    #[inline]
    pub fn get(&self, member: Rank) -> Rank {
        match self {
            Self::Strided { start, stride, .. } => start + member * stride,
            Self::Listed(ranks) => ranks[member] as Rank,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_irregular_members_are_listed() {
        for (ranks, is_listed) in [
            (&[4][..], false),
            (&[0, 1, 2], false),
            (&[3, 7, 11], false),
            (&[2, 1, 0], true),
            (&[0, 1, 3], true),
        ] {
            let members = Members::of(ranks);
            assert_eq!(matches!(members, Members::Listed(_)), is_listed);
            assert!((0..members.len()).map(|member| members.get(member)).eq(ranks.iter().copied()));
        }
        assert_eq!(Members::of(&[0, 1, 2]), Members::all(3));
    }
}
