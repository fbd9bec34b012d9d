//! Runs of blocks at regular distances, which Bruck's algorithm sends as one message.

use crate::builder::Builder;
use crate::schedule::{Span, Strided};

/// The first `run_bytes` of every `period_bytes` of a span; the last run may be cut short.
#[derive(Clone, Copy)]
pub(super) struct Runs {
    pub within: Span,
    pub run_bytes: usize,
    pub period_bytes: usize,
}

impl Runs {
    pub fn bytes(self) -> usize {
        let periods = self.within.bytes / self.period_bytes;
        periods * self.run_bytes + self.run_bytes.min(self.within.bytes % self.period_bytes)
    }

    /// Copies the runs to `packed`, back to back.
    pub fn pack(self, b: &mut Builder, packed: Span) {
        for (run, place, blocks) in self.copies(packed) {
            b.copy_strided(run, place, blocks);
        }
    }

    /// Fills the runs from `packed`.
    pub fn unpack(self, b: &mut Builder, packed: Span) {
        for (run, place, Strided { count, from_stride, into_stride }) in self.copies(packed) {
            let back = Strided { count, from_stride: into_stride, into_stride: from_stride };
            b.copy_strided(place, run, back);
        }
    }

    /// The copies that pack: one for the whole runs, and one for a short last one.
    fn copies(self, packed: Span) -> impl Iterator<Item = (Span, Span, Strided)> {
        let Self { within, run_bytes, period_bytes } = self;
        let (whole, short_bytes) = (self.bytes() / run_bytes, self.bytes() % run_bytes);
        let (from_stride, into_stride) = (period_bytes as isize, run_bytes as isize);
        [(0, whole, run_bytes), (whole, 1, short_bytes)]
            .into_iter()
            .filter(|&(_, count, bytes)| count * bytes > 0)
            .map(move |(first, count, bytes)| {
                let run = within.part(first * period_bytes, bytes);
                let place = packed.part(first * run_bytes, bytes);
                (run, place, Strided { count, from_stride, into_stride })
            })
    }
}
