//! The rules that each schedule must keep by itself, checked before anything runs.

use super::FaultKind::{BadAddress, Malformed, Misaligned, OutOfBounds};
use super::meaning::Duty;
use super::{Fault, FaultKind};
use crate::Rank;
use crate::schedule::{Buffer, Cursor, LANES, Phase, Schedule, Span, Step};
use crate::walk::At;

pub(super) fn check(duties: &[Duty], schedules: &[Schedule]) -> Result<(), Fault> {
    for (rank, (duty, schedule)) in duties.iter().zip(schedules).enumerate() {
        let users = vec![[None; 2]; schedule.events];
        let mut form = Form { rank, ranks: duties.len(), duty, schedule, users };
        for (strand, steps) in schedule.strands.iter().enumerate() {
            for (index, phase) in steps.phases.iter().enumerate() {
                form.phase(strand, index, phase)?;
            }
        }
    }
    Ok(())
}

struct Form<'a> {
    rank: Rank,
    ranks: usize,
    duty: &'a Duty,
    schedule: &'a Schedule,
    /// For each event, the strand that signals it and the strand that awaits it.
    users: Vec<[Option<usize>; 2]>,
}

impl Form<'_> {
    fn phase(&mut self, strand: usize, index: usize, phase: &Phase) -> Result<(), Fault> {
        if phase.passes == 0 || phase.steps.is_empty() {
            return Err(
                Malformed.of(self.rank, format!("phase {index} of strand {strand} is empty"))
            );
        }
        let mut in_flight = None;
        for (position, step) in phase.steps.iter().enumerate() {
            let cursor = Cursor { phase: index, pass: 0, step: position };
            let at = At { rank: self.rank, strand, runner: 0, cursor, step };
            self.operands(&at, phase.passes)?;
            if let Some(transfer) = step.transfer() {
                self.address(&at, transfer.lane.into())?;
                in_flight = Some(at);
            }
            match *step {
                Step::Wait => in_flight = None,
                Step::Signal(event) | Step::Await(event) => {
                    require(in_flight.is_none(), Malformed, &at, "is in the middle of a round")?;
                    self.event(&at, event)?;
                }
                _ => {}
            }
        }
        in_flight.map_or(Ok(()), |at| Err(Malformed.at(&at, "outlives its pass: no wait follows")))
    }

    fn event(&mut self, at: &At, event: usize) -> Result<(), Fault> {
        require(event < self.users.len(), Malformed, at, "names an event that is not declared")?;
        let role = usize::from(matches!(at.step, Step::Await(_)));
        let user = *self.users[event][role].get_or_insert(at.strand);
        require(user == at.strand, Malformed, at, "occurs in an earlier strand too")
    }

    fn address(&self, at: &At, lane: usize) -> Result<(), Fault> {
        let peers = at.step.peers();
        require(lane < LANES, BadAddress, at, "uses a lane that does not exist")?;
        require(!peers.is_empty(), BadAddress, at, "names no rank")?;
        for (index, peer) in peers.iter().enumerate() {
            require(*peer < self.ranks, BadAddress, at, "names a rank that does not exist")?;
            require(*peer != self.rank, BadAddress, at, "names its own rank")?;
            require(!peers[..index].contains(peer), BadAddress, at, "names a rank twice")?;
        }
        Ok(())
    }

    fn operands(&self, at: &At, passes: usize) -> Result<(), Fault> {
        match *at.step {
            Step::Send { data: span, .. }
            | Step::Multicast { data: span, .. }
            | Step::Recv { into: span, .. } => self.bounds(at, span, passes, 1, 0),
            Step::RecvReduce { with, into, .. } => self.reduction(at, &[with, into], passes),
            Step::Reduce { left, right, into } => self.reduction(at, &[left, right, into], passes),
            Step::Copy { from, into, blocks } => {
                require(from.bytes == into.bytes, Malformed, at, "has spans of different lengths")?;
                self.bounds(at, from, passes, blocks.count, blocks.from_stride)?;
                self.bounds(at, into, passes, blocks.count, blocks.into_stride)
            }
            Step::Wait | Step::Signal(_) | Step::Await(_) => Ok(()),
        }
    }

    fn reduction(&self, at: &At, spans: &[Span], passes: usize) -> Result<(), Fault> {
        let Some(element_bytes) = self.duty.element_bytes else {
            return Err(Malformed.at(at, "reduces in a collective that has no operation"));
        };
        // The strictest alignment that a type of this size can have.
        let alignment = 1_usize << element_bytes.trailing_zeros();
        for span in spans {
            require(span.bytes == spans[0].bytes, Malformed, at, "has spans of different lengths")?;
            self.bounds(at, *span, passes, 1, 0)?;
            let aligned = (0..passes.min(2)).all(|pass| span.offset_in(pass) % alignment == 0);
            if span.bytes > 0 && !(aligned && span.bytes % element_bytes == 0) {
                let complaint =
                    format!("is not on whole, aligned elements of {element_bytes} bytes");
                return Err(Misaligned.at(at, complaint));
            }
        }
        Ok(())
    }

    /// Offsets are linear in the pass and in the block, so the first and last of each suffice.
    fn bounds(
        &self,
        at: &At,
        span: Span,
        passes: usize,
        blocks: usize,
        stride: isize,
    ) -> Result<(), Fault> {
        if span.bytes == 0 || blocks == 0 {
            return Ok(());
        }
        let size = match span.buffer {
            Buffer::Input => self.duty.input_bytes,
            Buffer::Output => self.duty.output_bytes,
            Buffer::Scratch => self.schedule.scratch_bytes,
        };
        let reach = [(span.advance, passes), (stride, blocks)]
            .map(|(distance, times)| distance as i128 * (times - 1) as i128);
        let extreme = |pick: fn(i128, i128) -> i128| {
            reach.iter().fold(span.offset as i128, |sum, &far| sum.saturating_add(pick(far, 0)))
        };
        let (start, end) =
            (extreme(i128::min), extreme(i128::max).saturating_add(span.bytes as i128));
        if start < 0 || end > size as i128 {
            let buffer = span.buffer;
            let complaint =
                format!("ranges over {buffer}[{start}..{end}], but it has {size} bytes");
            return Err(OutOfBounds.at(at, complaint));
        }
        Ok(())
    }
}

fn require(holds: bool, kind: FaultKind, at: &At, complaint: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(kind.at(at, complaint)) }
}
