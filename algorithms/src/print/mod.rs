//! Schedules as text: for people through [`Display`], and for SimGrid.

mod simgrid;

pub use simgrid::simgrid_traces;

use std::fmt::{self, Display, Formatter};

use crate::schedule::{Buffer, Schedule, Side, Span, Step, Strided};

/// Lists each strand's phases. In a loop, `i` is the pass; `k` counts the blocks of a strided copy.
impl Display for Schedule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.strands.iter().all(|strand| strand.phases.is_empty()) {
            return writeln!(f, "nothing to do");
        }
        if self.scratch_bytes > 0 {
            writeln!(f, "scratch: {} bytes", self.scratch_bytes)?;
        }
        for (index, strand) in self.strands.iter().enumerate() {
            writeln!(f, "strand {index}:")?;
            for phase in &strand.phases {
                let looped = phase.passes > 1;
                if looped {
                    writeln!(f, "  for i in 0..{}:", phase.passes)?;
                }
                let (indent, pass) = if looped { ("    ", None) } else { ("  ", Some(0)) };
                for step in &phase.steps {
                    writeln!(f, "{indent}{}", StepText { step, pass })?;
                }
            }
        }
        Ok(())
    }
}

impl Display for Buffer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Input => "input",
            Self::Output => "output",
            Self::Scratch => "scratch",
        })
    }
}

/// A step as it is in one pass, or else in terms of the pass `i`.
pub(crate) struct StepText<'a> {
    pub step: &'a Step,
    pub pass: Option<usize>,
}

impl StepText<'_> {
    fn strided(&self, span: Span, stride: isize) -> String {
        let (start, advance) = match self.pass {
            Some(pass) => (span.offset_in(pass), 0),
            None => (span.offset, span.advance),
        };
        let mut text = format!("{}[{start}..{}]", span.buffer, start.saturating_add(span.bytes));
        for (distance, counter) in [(advance, 'i'), (stride, 'k')] {
            if distance != 0 {
                text += &format!("{distance:+}{counter}");
            }
        }
        text
    }

    fn span(&self, span: Span) -> String {
        self.strided(span, 0)
    }

    fn payload(&self, span: Span) -> String {
        if span.bytes == 0 { "nothing".to_owned() } else { self.span(span) }
    }
}

impl Display for StepText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self.step {
            Step::Send { to, data, .. } => write!(f, "send {} to {to}", self.payload(data)),
            Step::Multicast { ref to, data, .. } => {
                write!(f, "multicast {} to {to:?}", self.payload(data))
            }
            Step::Recv { from, into, .. } => {
                write!(f, "receive {} from {from}", self.payload(into))
            }
            Step::RecvReduce { from, incoming, with, into, .. } => {
                let (with, into) = (self.span(with), self.span(into));
                match incoming {
                    Side::Left => write!(f, "receive {into} = (from {from}) ∘ {with}"),
                    Side::Right => write!(f, "receive {into} = {with} ∘ (from {from})"),
                }
            }
            Step::Copy { from, into, blocks: Strided { count: 1, .. } } => {
                write!(f, "copy {} to {}", self.span(from), self.span(into))
            }
            Step::Copy { from, into, blocks } => {
                let from = self.strided(from, blocks.from_stride);
                let into = self.strided(into, blocks.into_stride);
                write!(f, "copy {from} to {into} for k in 0..{}", blocks.count)
            }
            Step::Reduce { left, right, into } => {
                write!(f, "reduce {} = {} ∘ {}", self.span(into), self.span(left), self.span(right))
            }
            Step::Wait => write!(f, "wait"),
            Step::Signal(event) => write!(f, "signal event {event}"),
            Step::Await(event) => write!(f, "await event {event}"),
        }?;
        match self.step.transfer() {
            Some(transfer) if transfer.lane != 0 => write!(f, " on lane {}", transfer.lane),
            _ => Ok(()),
        }
    }
}
