//! Size rules for the collectives in which no rank knows every block.
//!
//! A rule goes by the longest block of any rank, so the ranks have to confer, which takes as long as
//! a short call. They do so before each blocking call until the rule has been the same for a while.
//! From then on they confer seldom, and carry along the longest block that they have seen meanwhile.
//! With one rule they never confer.

use std::cell::Cell;

use collsel_algorithms::Collective::{self, *};

use super::Endpoint;
use super::key::Call;
use crate::Result;

/// The collectives with private counts.
pub const SIZED: [Collective; 4] = [Gatherv, Scatterv, Alltoallv, Alltoallw];
/// Ranks exchange a bit for each threshold. Later ones are ignored.
pub const MOST_THRESHOLDS: usize = u64::BITS as usize - 1;

/// After this many calls with one rule, ranks confer once in [`STEADY_INTERVAL`].
const CALLS_TO_STEADY: u8 = 16;
const STEADY_INTERVAL: u8 = 64;

/// Where one collective stands. All but the longest block is the same on every rank.
#[derive(Clone, Copy, Default)]
pub struct Sizing {
    has_thresholds: bool,
    /// How many thresholds the agreed size has passed.
    step: u8,
    steady_calls: u8,
    calls_to_go: u8,
    /// This rank's, since the ranks last conferred.
    longest_bytes: usize,
}

impl Sizing {
    /// Until a blocking call has shown a size, the last rule serves: it loses microseconds on a short
    /// call, where the first could lose seconds on a long one.
    pub fn new(thresholds: &[usize]) -> Self {
        let step = thresholds.len() as u8;
        Self { has_thresholds: step > 0, step, ..Self::default() }
    }

    pub fn is_due(self) -> bool {
        self.calls_to_go == 0
    }

    /// The state after a call for which the ranks did not confer.
    pub fn after(self, bytes: usize) -> Self {
        let longest_bytes = self.longest_bytes.max(bytes);
        Self { calls_to_go: self.calls_to_go - 1, longest_bytes, ..self }
    }

    /// The state once they have, with the steps of this call and of the longest one before.
    fn agreed(self, step: u8, earlier_step: u8) -> Self {
        let is_steady = step == self.step && earlier_step <= step;
        let steady_calls = if is_steady { CALLS_TO_STEADY.min(self.steady_calls + 1) } else { 0 };
        let calls_to_go = if steady_calls == CALLS_TO_STEADY { STEADY_INTERVAL - 1 } else { 0 };
        Self { step, steady_calls, calls_to_go, longest_bytes: 0, ..self }
    }
}

impl Endpoint {
    /// Collective, before a blocking call: brings the size that its rule goes by up to date.
    #[inline(always)]
    pub fn size_up(&self, call: &Call<'_>) -> Result<()> {
        self.sizing(call.description.collective).map_or(Ok(()), |it| self.count_in(it, &{ *call }))
    }

    /// Counts a blocking call in, if the ranks have settled on the library for it and need not confer.
    /// `longest_bytes` gives this rank's longest block, unless the call has to be described for that.
    #[inline(always)]
    pub fn count_in_native(
        &self,
        collective: Collective,
        longest_bytes: impl FnOnce() -> Option<usize>,
    ) -> Option<usize> {
        let sizing = self.sizing(collective).filter(|it| !it.get().is_due())?;
        let ruling_bytes = self.ruling_bytes(collective, 0);
        self.first_own_bytes(collective).is_none_or(|first| ruling_bytes < first).then_some(())?;
        longest_bytes().inspect(|&bytes| sizing.update(|it| it.after(bytes)))
    }

    /// The state of a collective that has size rules and private counts.
    #[inline(always)]
    pub(super) fn sizing(&self, collective: Collective) -> Option<&Cell<Sizing>> {
        Some(&self.sizings[index(collective)?]).filter(|it| it.get().has_thresholds)
    }

    /// What keys the plans of `collective` in the cache.
    #[inline(always)]
    pub(super) fn id_for(&self, collective: Collective) -> u64 {
        let step = index(collective).map_or(0, |index| self.sizings[index].get().step);
        self.cache_id.get() | u64::from(step) << 40
    }

    /// The size that the rules go by, for a call that has `own_bytes` on this rank.
    #[inline]
    pub(super) fn ruling_bytes(&self, collective: Collective, own_bytes: usize) -> usize {
        let Some(index) = index(collective) else { return own_bytes };
        let passed = usize::from(self.sizings[index].get().step).checked_sub(1);
        passed.map_or(0, |last| self.rules.borrow().thresholds[index][last])
    }

    #[inline(never)]
    fn count_in(&self, sizing: &Cell<Sizing>, call: &Call<'_>) -> Result<()> {
        let (state, bytes) = (sizing.get(), call.longest_block_bytes()?);
        if !state.is_due() {
            sizing.set(state.after(bytes));
            return Ok(());
        }
        // With a clear bit for each threshold that is passed, the bitwise and gives the greatest.
        let mut bits = [bytes, state.longest_bytes].map(|bytes| {
            let index = index(call.description.collective).expect("it has a sizing");
            u64::MAX << self.rules.borrow().thresholds[index].partition_point(|&it| it <= bytes)
        });
        self.confer(bytemuck::bytes_of_mut(&mut bits))?;
        let [step, earlier_step] = bits.map(|bits| bits.trailing_zeros() as u8);
        sizing.set(state.agreed(step, earlier_step));
        Ok(())
    }
}

#[inline(always)]
fn index(collective: Collective) -> Option<usize> {
    SIZED.iter().position(|&it| it == collective)
}
