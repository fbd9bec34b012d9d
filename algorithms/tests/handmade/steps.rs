//! Short ways to write steps and schedules.

use std::ops::Range;

use collsel_algorithms::schedule::{Buffer, Phase, Side, Span, Step, Strand, Strided};
use collsel_algorithms::{Rank, Schedule};

fn span(buffer: Buffer, bytes: Range<usize>) -> Span {
    Span { buffer, offset: bytes.start, bytes: bytes.len(), advance: 0 }
}

pub fn input(bytes: Range<usize>) -> Span {
    span(Buffer::Input, bytes)
}

pub fn output(bytes: Range<usize>) -> Span {
    span(Buffer::Output, bytes)
}

pub fn scratch(bytes: Range<usize>) -> Span {
    span(Buffer::Scratch, bytes)
}

/// The span, moving on by its own length in each pass.
pub fn moving(span: Span) -> Span {
    Span { advance: span.bytes as isize, ..span }
}

pub fn send(to: Rank, data: Span) -> Step {
    Step::Send { to, lane: 0, data }
}

pub fn multicast(to: &[Rank], data: Span) -> Step {
    Step::Multicast { to: to.to_vec(), lane: 0, data }
}

pub fn recv(from: Rank, into: Span) -> Step {
    Step::Recv { from, lane: 0, into }
}

pub fn recv_reduce(from: Rank, incoming: Side, with: Span, into: Span) -> Step {
    Step::RecvReduce { from, lane: 0, incoming, with, into }
}

pub fn on_lane(number: u8, mut step: Step) -> Step {
    let (Step::Send { lane, .. } | Step::Recv { lane, .. }) = &mut step else {
        panic!("{step:?} is not a plain transfer")
    };
    *lane = number;
    step
}

pub fn copy(from: Span, into: Span) -> Step {
    Step::Copy { from, into, blocks: Strided::ONE }
}

pub fn strided(from: Span, into: Span, count: usize, strides: [isize; 2]) -> Step {
    Step::Copy {
        from,
        into,
        blocks: Strided { count, from_stride: strides[0], into_stride: strides[1] },
    }
}

pub fn reduce(left: Span, right: Span, into: Span) -> Step {
    Step::Reduce { left, right, into }
}

/// Strands of one phase each, with 3 events and 4 KiB of scratch.
pub fn looped(passes: usize, strands: &[&[Step]]) -> Schedule {
    let strand = |steps: &&[Step]| Strand { phases: vec![Phase { passes, steps: steps.to_vec() }] };
    Schedule { strands: strands.iter().map(strand).collect(), events: 3, scratch_bytes: 4096 }
}

pub fn strands(strands: &[&[Step]]) -> Schedule {
    looped(1, strands)
}

pub fn once(steps: &[Step]) -> Schedule {
    strands(&[steps])
}

pub fn idle() -> Schedule {
    Schedule::default()
}
