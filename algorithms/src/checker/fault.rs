//! What the checker reports.

use std::fmt;

use crate::Rank;
use crate::print::StepText;
use crate::schedule::Cursor;
use crate::walk::At;

/// Why some schedules are wrong. It prints the rank, the step and the bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rank {rank}{}: {detail}", place.map(|place| format!(", {place}")).unwrap_or_default())]
pub struct Fault {
    /// The rule that is broken.
    pub kind: FaultKind,
    /// The rank that breaks it.
    rank: Rank,
    /// The step that breaks it, unless the fault lies in the outcome.
    place: Option<Place>,
    /// The step's text, the bytes, and what is wrong with them.
    detail: String,
}

/// The rules that the checker enforces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// A schedule breaks a rule of [its form](crate::schedule).
    Malformed,
    /// A transfer names its own rank, a rank twice, no rank, or a rank or lane that does not exist.
    BadAddress,
    /// A span leaves its buffer.
    OutOfBounds,
    /// A step writes bytes that MPI leaves alone, such as the input or a gap between blocks.
    ForbiddenWrite,
    /// A step reads bytes that hold nothing yet.
    UnwrittenRead,
    /// A reduction splits elements, finds them unaligned, or pairs different ones.
    Misaligned,
    /// Two steps that nothing orders touch the same bytes, and one of them writes.
    Race,
    /// Two strands that nothing orders use the same peer, direction and lane.
    LaneRace,
    /// Two ranks disagree on how many messages pass between them.
    Unmatched,
    /// The two ends of a message give different lengths.
    WrongLength,
    /// Strands wait for ever unless sends are buffered, or even then.
    Deadlock,
    /// A rank may leave a barrier that another has not entered.
    EarlyExit,
    /// A result lacks a contribution, or has a wrong one, or has one twice.
    WrongResult,
    /// [`Claims::rank_order`](super::Claims::rank_order) does not hold.
    WrongOrder,
    /// [`Claims::same_tree`](super::Claims::same_tree) does not hold.
    DifferentTrees,
    /// [`Claims::canonical`](super::Claims::canonical) does not hold.
    NotCanonical,
}

/// A step of one rank's schedule, in one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    /// The index of the strand.
    pub strand: usize,
    /// The place in the strand.
    pub cursor: Cursor,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cursor { phase, pass, step } = self.cursor;
        write!(f, "strand {}, phase {phase}, pass {pass}, step {step}", self.strand)
    }
}

impl FaultKind {
    /// A fault of a rank as a whole.
    pub(super) fn of(self, rank: Rank, detail: String) -> Fault {
        Fault { kind: self, rank, place: None, detail }
    }

    /// A fault of one step. The complaint continues a sentence that begins with the step's text.
    #[cold]
    pub(super) fn at(self, at: &At, complaint: impl fmt::Display) -> Fault {
        let text = StepText { step: at.step, pass: Some(at.cursor.pass) };
        let place = Some(Place { strand: at.strand, cursor: at.cursor });
        Fault { kind: self, rank: at.rank, place, detail: format!("`{text}` {complaint}") }
    }
}
