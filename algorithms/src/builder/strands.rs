//! Work that runs at the same time.
//!
//! A part's lanes follow from its position alone, so all ranks agree on them. Whether parts get
//! strands of their own is then each rank's own affair: running them in order is always correct.

use super::draft::{Draft, new_event};
use super::{Builder, Segment, Segments};
use crate::schedule::Step;

impl Builder<'_> {
    /// Runs `parts` independent collectives at once. Every member must give the same number.
    pub fn parallel(&mut self, parts: usize, mut body: impl FnMut(&mut Builder, usize)) {
        self.wait();
        let forks = self.can_fork(parts);
        let mut all = Draft::default();
        for part in 0..parts {
            let draft = self.aside(|b| body(&mut b.share(part, parts), part));
            // What one part has freed, it may still be using while another runs.
            self.scratch_free.set(self.schedule.scratch_bytes);
            if forks { all.beside(draft, self.schedule) } else { all.then(draft, self.schedule) }
        }
        self.draft.then(all, self.schedule);
    }

    /// Passes each segment through `stages`, which work on different segments at once. Every
    /// member must list as many stages, with `None` for those it has no part in.
    pub fn pipeline<S>(
        &mut self,
        segments: Segments,
        stages: &[Option<S>],
        mut body: impl FnMut(&mut Builder, &S, Segment),
    ) {
        let count = stages.len();
        if segments.count() < 2 || !self.can_fork(count) {
            // With one segment no rank forks, so the stages need no lanes of their own.
            let shares = if segments.count() < 2 { 1 } else { count };
            return self.for_segments(segments, 0, |b, segment| {
                for (index, stage) in stages.iter().enumerate() {
                    if let Some(stage) = stage {
                        body(&mut b.share(index % shares, shares), stage, segment);
                        b.wait();
                    }
                }
            });
        }
        let mut ready = None;
        self.parallel(count, |b, index| {
            let Some(stage) = &stages[index] else { return };
            let has_next = stages[index + 1..].iter().any(Option::is_some);
            let done = has_next.then(|| new_event(b.schedule));
            b.for_segments(segments, 0, |b, segment| {
                ready.into_iter().for_each(|event| b.push(Step::Await(event)));
                body(b, stage, segment);
                b.wait();
                done.into_iter().for_each(|event| b.push(Step::Signal(event)));
            });
            ready = done;
        });
    }

    fn can_fork(&self, parts: usize) -> bool {
        parts <= self.lanes.len() && !self.repeating
    }

    /// A builder with the lanes of one part, or with all of them if there are too few to share.
    fn share(&mut self, part: usize, parts: usize) -> Builder<'_> {
        let (first, each) = (self.lanes.start, self.lanes.len() / parts);
        let mut b = self.reborrow();
        if each > 0 {
            b.lanes = first + part * each..first + (part + 1) * each;
        }
        b
    }
}
