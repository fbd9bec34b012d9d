//! Data and signals that flow down a tree, or up it.

use super::{Tree, combine};
use crate::builder::Builder;
use crate::call::Call;
use crate::schedule::Span;

/// How a member hands the same data to several others.
#[derive(Clone, Copy)]
pub(crate) enum Delivery {
    /// A message for each.
    Separate,
    /// One multicast.
    Shared,
}

impl Delivery {
    fn send(self, b: &mut Builder, to: impl IntoIterator<Item = usize>, data: Span) {
        match self {
            Self::Separate => to.into_iter().for_each(|to| b.send(to, data)),
            Self::Shared => b.multicast(to, data),
        }
    }

    fn notify(self, b: &mut Builder, to: impl IntoIterator<Item = usize>) {
        match self {
            Self::Separate => to.into_iter().for_each(|to| b.notify([to])),
            Self::Shared => b.notify(to),
        }
    }
}

impl Tree {
    /// Broadcasts `data`. A member passes one segment on while it receives the next.
    ///
    /// A lone segment goes to one batch at a time, so that the largest subtree can start first.
    pub fn bcast(&self, b: &mut Builder, data: Span, segment_bytes: usize, delivery: Delivery) {
        let (segments, lag) = (b.segments(data, segment_bytes), self.lag());
        b.for_segments(segments, lag, |b, segment| {
            if let Some(parent) = self.parent {
                b.recv(parent, segment.of(data));
            }
            let arrived = segment.behind(lag).of(data);
            for batch in self.batches.iter().rev().filter(|batch| !batch.is_empty()) {
                delivery.send(b, batch.iter().copied(), arrived);
                if segments.count() == 1 {
                    b.wait();
                }
            }
        });
    }

    /// Reduces to the root. A member passes one segment on while it reduces the next, in its
    /// output if it has one.
    pub fn reduce(&self, b: &mut Builder, call: Call, segment_bytes: usize) {
        let sum = if self.is_leaf() { call.input } else { call.workspace(b) };
        let lag = self.lag();
        b.for_segments(b.segments(sum, segment_bytes), lag, |b, segment| {
            if let Some(parent) = self.parent {
                b.send(parent, segment.behind(lag).of(sum));
            }
            let mut so_far = call.input;
            for child in self.children() {
                b.recv_reduce(child, segment.of(so_far), segment.of(sum));
                b.wait();
                so_far = sum;
            }
        });
        if self.parent.is_none() {
            b.copy(sum, call.output);
        }
    }

    /// Reduces to the root of a tree that is in order, taking each batch in one round.
    pub fn fan_in(&self, b: &mut Builder, call: Call) {
        let sum = if self.is_leaf() { call.input } else { call.workspace(b) };
        let mut so_far = call.input;
        for batch in self.batches.iter().filter(|batch| !batch.is_empty()) {
            let mut members = [batch, &[b.rank()][..]].concat();
            members.sort_unstable();
            let me = members.partition_point(|&member| member < b.rank());
            let combine = |b: &mut Builder| b.reusing_scratch(|b| combine(b, so_far, sum));
            b.within(members.len(), me, |index| members[index], combine);
            so_far = sum;
        }
        match self.parent {
            Some(parent) => b.send(parent, sum),
            None => b.copy(sum, call.output),
        }
    }

    /// Takes each segment `up` the tree, and broadcasts it while the next goes up.
    pub fn allreduce(
        &self,
        b: &mut Builder,
        call: Call,
        segment_bytes: usize,
        up: impl Fn(&mut Builder, Call),
        delivery: Delivery,
    ) {
        let down = |b: &mut Builder, call: Call| self.bcast(b, call.output, 0, delivery);
        let stages = [&up as &dyn Fn(&mut Builder, Call), &down].map(Some);
        let segments = b.segments(call.input, segment_bytes);
        b.pipeline(segments, &stages, |b, stage, segment| stage(b, segment.of_call(call)));
    }

    /// Tells the root that every member has arrived.
    pub fn arrive(&self, b: &mut Builder) {
        b.expect(self.children());
        b.wait();
        b.notify(self.parent);
    }

    /// Tells every member that the root has arrived.
    pub fn release(&self, b: &mut Builder, delivery: Delivery) {
        b.expect(self.parent);
        b.wait();
        for batch in self.batches.iter().rev() {
            delivery.notify(b, batch.iter().copied());
        }
    }

    /// By how many segments sending trails receiving.
    fn lag(&self) -> usize {
        usize::from(self.parent.is_some() && !self.is_leaf())
    }
}

impl Call<'_> {
    /// Room for partial results of the whole vector: the output, if this rank has one.
    pub fn workspace(&self, b: &mut Builder) -> Span {
        if self.output.bytes > 0 { self.output } else { b.scratch(self.input.bytes) }
    }
}
