//! The form that every algorithm takes: one rank's concurrent strands of rounds.
//!
//! A strand is a list of [`Step`]s. Transfers start in order and run together until the next
//! [`Step::Wait`], which ends the round; local steps run at once, while earlier transfers of the
//! round may still be in flight. Strands all start together, and order themselves by events.

use crate::Rank;

/// How many lanes a schedule may use. With the context and the call, the lane makes up the tag.
pub const LANES: usize = 32;

/// What one rank does in one call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Schedule {
    /// The strands. The call ends when all of them have.
    pub strands: Vec<Strand>,
    /// How many events the strands signal to one another.
    pub events: usize,
    /// The size of [`Buffer::Scratch`].
    pub scratch_bytes: usize,
}

/// Steps that run in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Strand {
    /// The phases, first to last.
    pub phases: Vec<Phase>,
}

/// Whole rounds, run once or as a loop over segments. No transfer outlives a pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Phase {
    /// How many passes there are; at least 1.
    pub passes: usize,
    /// The steps of one pass; at least one.
    pub steps: Vec<Step>,
}

/// One thing to do.
///
/// Messages between two ranks on one lane match in order, and both ends give the same length.
/// A send may block until its receive has started. An empty message is a signal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Step {
    /// Starts sending `data` to another rank.
    Send { to: Rank, lane: Lane, data: Span },
    /// Starts sending `data` to several ranks; shared memory writes it once. It may hold up each
    /// of them until all have started to receive.
    Multicast { to: Vec<Rank>, lane: Lane, data: Span },
    /// Starts receiving from another rank.
    Recv { from: Rank, lane: Lane, into: Span },
    /// Starts receiving a message, which is reduced with `with` on the side `incoming`. `into` is
    /// `with` itself or does not overlap it.
    RecvReduce { from: Rank, lane: Lane, incoming: Side, with: Span, into: Span },
    /// Copies `from` to `into`, which do not overlap, once for each of `blocks`.
    Copy { from: Span, into: Span, blocks: Strided },
    /// Sets `into` to `left` ∘ `right`. `into` is one of the two or overlaps neither.
    Reduce { left: Span, right: Span, into: Span },
    /// Ends the round: waits for every transfer that this strand has started.
    Wait,
    /// Between rounds: signals an event. Each event has one signalling and one awaiting strand.
    Signal(Event),
    /// Between rounds: waits for one more signal of an event than this strand has awaited so far.
    Await(Event),
}

/// Keeps apart the messages of strands that run together; below [`LANES`].
pub type Lane = u8;

/// An index below [`Schedule::events`].
pub type Event = usize;

/// The side of a reduction that an operand is on. Lower ranks belong on the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// `operand ∘ other`
    Left,
    /// `other ∘ operand`
    Right,
}

/// One of the three buffers of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Buffer {
    /// The caller's send buffer, which is never written.
    Input,
    /// The caller's receive buffer.
    Output,
    /// Working space, which starts unwritten.
    Scratch,
}

/// Consecutive bytes of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    /// The buffer.
    pub buffer: Buffer,
    /// Bytes from the buffer's start, in the first pass.
    pub offset: usize,
    /// The length.
    pub bytes: usize,
    /// How many bytes further on the span lies in each later pass of its [`Phase`].
    pub advance: isize,
}

/// Repeats a copy at regular distances, to pack, unpack or transpose blocks in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Strided {
    /// How many blocks there are.
    pub count: usize,
    /// Bytes from one source block to the next.
    pub from_stride: isize,
    /// Bytes from one destination block to the next.
    pub into_stride: isize,
}

impl Strided {
    /// A single block.
    pub const ONE: Self = Self { count: 1, from_stride: 0, into_stride: 0 };
}

impl Span {
    /// The offset in pass number `pass`.
    #[inline]
    pub fn offset_in(&self, pass: usize) -> usize {
        self.offset.wrapping_add_signed(self.advance * pass as isize)
    }
}

/// A place in a strand. The executor, the checker and the cost model all walk strands with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cursor {
    /// The index of the phase.
    pub phase: usize,
    /// The pass of that phase, for [`Span::offset_in`].
    pub pass: usize,
    /// The index of the step in the phase.
    pub step: usize,
}

impl Cursor {
    /// Moves past the current step, whose phase has `steps` steps and `passes` passes.
    #[inline]
    pub fn advance(&mut self, steps: usize, passes: usize) {
        self.step += 1;
        if self.step == steps {
            self.step = 0;
            self.pass += 1;
            if self.pass == passes {
                self.pass = 0;
                self.phase += 1;
            }
        }
    }
}

impl Strand {
    /// Every step in the order that it runs, with its pass.
    pub fn unrolled(&self) -> impl Iterator<Item = (&Step, usize)> {
        let mut at = Cursor::default();
        std::iter::from_fn(move || {
            let phase = self.phases.get(at.phase)?;
            let item = (&phase.steps[at.step], at.pass);
            at.advance(phase.steps.len(), phase.passes);
            Some(item)
        })
    }
}
