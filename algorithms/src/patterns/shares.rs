//! Consecutive members in groups of nearly equal size.

use std::ops::Range;

/// Groups of members, of which the first few may have one more than the rest.
#[derive(Clone, Copy)]
pub(crate) struct Shares {
    pub count: usize,
    least: usize,
    larger: usize,
}

impl Shares {
    /// `count` groups, or one for each member if there are fewer; never none.
    pub fn new(members: usize, count: usize) -> Self {
        let count = count.clamp(1, members);
        Self { count, least: members / count, larger: members % count }
    }

    /// The first member of a share; after the last share, the number of members.
    pub fn start(self, share: usize) -> usize {
        share * self.least + share.min(self.larger)
    }

    pub fn members(self, share: usize) -> Range<usize> {
        self.start(share)..self.start(share + 1)
    }

    /// The share that `member` is in.
    pub fn of(self, member: usize) -> usize {
        (member / (self.least + 1)).max(member.saturating_sub(self.larger) / self.least)
    }
}
