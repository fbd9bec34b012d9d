//! The hardware's own speed, to hold collectives against.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Instant;

use super::line::{Line, Word};
use super::segment::{Flag, Segment};

/// Trades bare cache lines between the two lowest ranks of a node. Both must make each call.
pub struct Probe {
    _segment: Arc<Segment>,
    own: &'static Line,
    other: &'static Line,
    leads: bool,
    count: Cell<u64>,
}

impl Probe {
    pub(super) fn new(segment: Arc<Segment>, rank: usize) -> Self {
        let (own, other) = (segment.flag(rank, Flag::Probe), segment.flag(1 - rank, Flag::Probe));
        Self { _segment: segment, own, other, leads: rank == 0, count: own.load(Relaxed).into() }
    }

    /// Writes one cache line and waits for the other rank's: the least that a barrier can do.
    #[inline]
    pub fn exchange(&self) {
        let count = self.next();
        self.own.store(count, Release);
        self.await_other(count);
    }

    /// The time that a write takes to reach the other rank, in nanoseconds: half the median round
    /// trip. The two ranks get slightly different answers.
    pub fn hop_ns(&self) -> f64 {
        const TRIPS: u32 = 16;
        let mut batches: [_; 15] = std::array::from_fn(|_| {
            let start = Instant::now();
            (0..TRIPS).for_each(|_| self.round_trip());
            start.elapsed()
        });
        batches.sort_unstable();
        batches[batches.len() / 2].as_nanos() as f64 / f64::from(2 * TRIPS)
    }

    fn round_trip(&self) {
        if self.leads {
            return self.exchange();
        }
        let count = self.next();
        self.await_other(count);
        self.own.store(count, Release);
    }

    #[inline]
    fn next(&self) -> u64 {
        self.count.set(self.count.get() + 1);
        self.count.get()
    }

    #[inline]
    fn await_other(&self, count: u64) {
        // The two ranks may share a core.
        while !(0..4096).any(|_| self.other.load(Acquire) >= count) {
            std::thread::yield_now();
        }
    }
}
