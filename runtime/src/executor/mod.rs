//! The executor: steps a plan as far as it can go without waiting.
//!
//! A small call has tens of nanoseconds to spend, which keeping track of transfers would double. So
//! a plan's first instructions are each done at once or not at all, with no state; from the first
//! that would have to wait for long, its strands go on with state.

mod bind;
mod frame;
mod lower;
mod operands;
mod plan;

use std::mem::MaybeUninit;

use collsel_algorithms::schedule::Cursor;

pub use bind::Bindings;
pub use frame::Frame;
pub use lower::Terms;
pub use operands::Operands;
pub use plan::Plan;

use crate::transport::{Progress, Tag, Transports};
use frame::State;
use plan::{Instruction, Phase, Transfer};

/// Scratch beyond this is given back after the call instead of being kept for the next.
const KEPT_SCRATCH_BYTES: usize = 64 << 20;

/// The state of one run of a plan. It is reused, so that a call allocates nothing.
#[derive(Default)]
pub struct Execution {
    strands: Vec<Strand>,
    /// For each event, its signals less its awaits.
    signals: Vec<usize>,
    scratch: Vec<MaybeUninit<ScratchLine>>,
}

#[repr(align(64))]
struct ScratchLine(#[expect(dead_code, reason = "it is only reached by pointer")] [u8; 64]);

#[derive(Default)]
struct Strand {
    at: Cursor,
    /// The round's unfinished transfers, by their place in the phase.
    pending: Vec<(usize, State)>,
}

impl Execution {
    /// Readies this for `plan`, whose messages get lanes of `tag`.
    pub fn begin(&mut self, plan: &Plan, operands: &Operands, tag: Tag) -> Frame {
        self.rewind(plan, 0);
        self.frame(plan, operands, tag)
    }

    /// The first half of [`Self::begin`], which is all that [`Plan::run_straight`] needs.
    #[inline(always)]
    pub fn frame(&mut self, plan: &Plan, operands: &Operands, tag: Tag) -> Frame {
        if self.scratch.capacity() * size_of::<ScratchLine>() < plan.scratch_bytes {
            self.grow_scratch(plan.scratch_bytes);
        }
        Frame::new(operands, self.scratch.as_mut_ptr().cast(), tag)
    }

    /// The second half, for a plan whose instructions before `step` have been run.
    #[inline]
    pub fn rewind(&mut self, plan: &Plan, step: usize) {
        if self.strands.len() < plan.strands.len() {
            self.strands.resize_with(plan.strands.len(), Strand::default);
        }
        self.strands[..plan.strands.len()]
            .iter_mut()
            .for_each(|it| it.at = Cursor { step, ..Cursor::default() });
        self.signals.clear();
        self.signals.resize(plan.events, 0);
    }

    /// Gives every strand a turn.
    ///
    /// # Safety
    /// `frame` came from [`Self::begin`] with this plan, which was made for its arguments, and
    /// those stay valid until this returns [`Progress::Done`].
    #[inline]
    pub unsafe fn step(
        &mut self,
        plan: &Plan,
        frame: &Frame,
        transports: &mut Transports,
    ) -> Progress {
        let (mut moved, mut done) = (false, true);
        for (strand, phases) in self.strands.iter_mut().zip(&plan.strands) {
            // SAFETY: the same contract.
            done &= unsafe {
                strand.run((plan, phases), &mut self.signals, frame, transports, &mut moved)
            };
        }
        if !done {
            return if moved { Progress::Moved } else { Progress::Idle };
        }
        if plan.scratch_bytes > KEPT_SCRATCH_BYTES {
            self.scratch = Vec::new();
        }
        Progress::Done
    }

    #[cold]
    fn grow_scratch(&mut self, bytes: usize) {
        self.scratch = Vec::with_capacity(bytes.div_ceil(size_of::<ScratchLine>()));
    }
}

impl Plan {
    /// Runs the first instructions, as far as each can be done at once, and says at which step the
    /// strands have to go on, if they have to. A receive looks for its message `looks` times.
    ///
    /// # Safety
    /// As for [`Execution::step`], on a plan that has not started.
    #[inline(always)]
    pub unsafe fn run_straight(
        &self,
        frame: &Frame,
        transports: &mut Transports,
        looks: usize,
    ) -> Option<usize> {
        let Some(shm) = &mut transports.shm else { return Some(0) };
        for (step, instruction) in self.instructions[..self.straight].iter().enumerate() {
            // SAFETY: the same contract.
            unsafe {
                let Instruction::Start(transfer) = instruction else {
                    frame.compute(instruction, 0, &self.bounce);
                    continue;
                };
                if !frame.transfer_at_once(transfer, shm, looks) {
                    return Some(step);
                }
            }
        }
        self.rest
    }
}

/// The safety of these is that of [`Execution::step`].
impl Strand {
    /// Runs until the strand has to wait, and says whether it has ended.
    #[inline]
    unsafe fn run(
        &mut self,
        (plan, phases): (&Plan, &[Phase]),
        signals: &mut [usize],
        frame: &Frame,
        transports: &mut Transports,
        moved: &mut bool,
    ) -> bool {
        while let Some(phase) = phases.get(self.at.phase) {
            let (instructions, pass) =
                (&plan.instructions[phase.instructions.clone()], self.at.pass);
            // SAFETY: see above.
            let mut advance = |transfer: &Transfer, state: &mut State| unsafe {
                frame.advance(transfer, (pass, &plan.bounce), state, transports)
            };
            match &instructions[self.at.step] {
                Instruction::Start(transfer) => {
                    let mut state = State::default();
                    if transfer.queues || advance(transfer, &mut state) != Progress::Done {
                        self.pending.push((self.at.step, state));
                    }
                }
                Instruction::Wait
                    if self.pending.is_empty() || self.poll(instructions, advance, moved) => {}
                Instruction::Wait => return false,
                Instruction::Signal(event) => signals[*event] += 1,
                Instruction::Await(event) if signals[*event] == 0 => return false,
                Instruction::Await(event) => signals[*event] -= 1,
                // SAFETY: see above.
                local => unsafe { frame.compute(local, pass, &plan.bounce) },
            }
            self.at.advance(instructions.len(), phase.passes);
            *moved = true;
        }
        true
    }

    /// Gives every pending transfer a turn, and says whether all are done.
    #[inline]
    fn poll(
        &mut self,
        instructions: &[Instruction],
        mut advance: impl FnMut(&Transfer, &mut State) -> Progress,
        moved: &mut bool,
    ) -> bool {
        let transfer_at = |index: usize| match &instructions[index] {
            Instruction::Start(transfer) => transfer,
            _ => unreachable!("only transfers are pending"),
        };
        let mut kept = 0;
        for next in 0..self.pending.len() {
            let (earlier, rest) = self.pending.split_at_mut(kept);
            let (index, state) = &mut rest[next - kept];
            let transfer = transfer_at(*index);
            let is_ahead =
                |(other, _): &(usize, State)| transfer_at(*other).shares_a_stream_with(transfer);
            let progress = if transfer.queues && earlier.iter().any(is_ahead) {
                Progress::Idle
            } else {
                advance(transfer, state)
            };
            *moved |= progress != Progress::Idle;
            if progress != Progress::Done {
                if kept != next {
                    self.pending[kept] = self.pending[next];
                }
                kept += 1;
            }
        }
        self.pending.truncate(kept);
        kept == 0
    }
}
