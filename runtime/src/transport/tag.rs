//! How messages are matched: by communicator, call and lane.

use collsel_algorithms::schedule::{LANES, Lane};

/// Identifies a communicator among those that share a member.
pub type Context = usize;

/// The most communicators that a rank can be in at once.
pub const MAX_CONTEXTS: usize = 4096;

/// How many calls on one communicator can move data at once. Later ones wait their turn.
const CALL_SLOTS: usize = 7;

const TAGS_PER_CONTEXT: usize = (CALL_SLOTS + 1) * LANES;

/// What a message is matched by, besides its sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub u32);

impl Tag {
    /// The first lane of a call. Two calls with the same tag never run on a rank together.
    #[inline]
    pub fn call(context: Context, slot: usize) -> Self {
        Self((context * TAGS_PER_CONTEXT + slot * LANES) as u32)
    }

    /// The first lane of the next call in the same context.
    #[inline]
    pub fn next(self) -> Self {
        let (next, slots) = (self.0 + LANES as u32, (CALL_SLOTS * LANES) as u32);
        Self(if next % TAGS_PER_CONTEXT as u32 == slots { next - slots } else { next })
    }

    /// The slot in which the members of a communicator that is being derived agree on its context.
    /// They may need several tries, at times that no other call can be ordered against.
    pub fn agreement(parent: Context) -> Self {
        Self::call(parent, CALL_SLOTS)
    }

    /// How many contexts there are when MPI's tags go up to `upper_bound`.
    pub fn contexts(upper_bound: usize) -> usize {
        ((upper_bound + 1) / TAGS_PER_CONTEXT).min(MAX_CONTEXTS)
    }

    pub fn context(self) -> Context {
        self.0 as usize / TAGS_PER_CONTEXT
    }

    #[inline]
    pub fn lane(self, lane: Lane) -> Self {
        Self(self.0 + u32::from(lane))
    }

    /// The tag of a receiver's answers, which exist only in shared memory.
    pub fn reply(self) -> Self {
        Self(self.0 | 1 << 31)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_fit_any_upper_bound_that_mpi_allows() {
        for (bound, contexts) in [(32_767, 128), (1_048_575, 4096), (i32::MAX as usize, 4096)] {
            assert_eq!(Tag::contexts(bound), contexts);
            assert!(Tag::agreement(contexts - 1).lane(LANES as u8 - 1).0 as usize <= bound);
        }
    }
}
