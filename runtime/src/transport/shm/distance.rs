//! How far away a peer's cache is, judged from a load that the sender makes anyway.
//!
//! The topology cannot say: a virtual machine's CPUs move between dies as it runs.

use std::time::Instant;

/// This many slow loads in a row make a near peer far, and as many quick ones the reverse.
const CONFIDENCE: u8 = 3;

/// Whether a peer is far.
#[derive(Default)]
pub struct Distance {
    is_far: bool,
    /// How many loads in a row have said otherwise.
    doubts: u8,
}

impl Distance {
    pub fn is_far(&self) -> bool {
        self.is_far
    }

    /// Times `load`, which says whether it saw something new and so missed the cache.
    pub fn measure(&mut self, far_ns: usize, load: impl FnOnce() -> bool) {
        let before = Instant::now();
        // The clock waits for earlier instructions, and meanwhile the CPU would start the load.
        // SAFETY: every x86-64 CPU has this fence.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_lfence();
        }
        let missed = load();
        let after = Instant::now();
        if missed {
            let less_clock = (after - before).saturating_sub(after.elapsed());
            self.note(less_clock.as_nanos() >= far_ns as u128);
        }
    }

    fn note(&mut self, was_slow: bool) {
        self.doubts = if was_slow == self.is_far { 0 } else { self.doubts + 1 };
        if self.doubts == CONFIDENCE {
            *self = Self { is_far: was_slow, doubts: 0 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_loads_do_not_change_the_verdict() {
        let mut distance = Distance::default();
        let verdicts = [1, 1, 0, 1, 1, 1, 0, 1, 0, 0, 0].map(|slow| {
            distance.note(slow == 1);
            u8::from(distance.is_far())
        });
        assert_eq!(verdicts, [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0]);
    }
}
