//! The executor: steps a plan as far as it can go without waiting.
//!
//! The checker proves of every schedule that its spans lie in their buffers, and that none is
//! touched while another step may be writing it. The `unsafe` blocks here rest on that.

use std::mem::MaybeUninit;

use collsel_algorithms::schedule::{Cursor, Span};

use super::plan::{Instruction, Phase, Plan, Route, Transfer};
use super::{Operands, Progress, Wires};
use crate::network::{Room, Ticket};
use crate::op::Reduction;
use crate::shm::{
    Fetching, Lending, Offering, Receiving, Sending, copy_local, read_out, stream_out,
};
use crate::tag::Tag;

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

/// How far a transfer has come. Its route says which field counts.
#[derive(Clone, Copy, Default)]
struct State {
    lending: Lending,
    sending: Sending,
    receiving: Receiving,
    offering: Offering,
    fetching: Fetching,
    ticket: Option<Ticket>,
    copied_bytes: usize,
}

/// What a plan is run on.
#[derive(Clone)]
pub struct Frame {
    /// Indexed by [`Buffer`](collsel_algorithms::schedule::Buffer).
    buffers: [*mut u8; 3],
    pub reduction: Reduction,
    pub tag: Tag,
}

impl Execution {
    /// Readies this for `plan`, whose messages get lanes of `tag`.
    pub fn begin(&mut self, plan: &Plan, operands: &Operands, tag: Tag) -> Frame {
        self.rewind(plan, 0);
        self.frame(plan, operands, tag)
    }

    /// The first half of [`Self::begin`], which is all that a sprint needs.
    #[inline(always)]
    pub fn frame(&mut self, plan: &Plan, operands: &Operands, tag: Tag) -> Frame {
        if self.scratch.capacity() * size_of::<ScratchLine>() < plan.scratch_bytes {
            self.grow_scratch(plan.scratch_bytes);
        }
        let buffers =
            [operands.input.cast_mut(), operands.output, self.scratch.as_mut_ptr().cast()];
        Frame { buffers, reduction: operands.reduction, tag }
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

    #[cold]
    fn grow_scratch(&mut self, bytes: usize) {
        self.scratch = Vec::with_capacity(bytes.div_ceil(size_of::<ScratchLine>()));
    }

    /// Gives every strand a turn.
    ///
    /// # Safety
    /// `frame` came from [`Self::begin`] with this plan, which was made for its arguments, and
    /// those stay valid until this returns [`Progress::Done`].
    #[inline]
    pub unsafe fn step(&mut self, plan: &Plan, frame: &Frame, wires: &mut Wires) -> Progress {
        let (mut moved, mut done) = (false, true);
        for (strand, phases) in self.strands.iter_mut().zip(&plan.strands) {
            // SAFETY: the same contract.
            done &= unsafe { strand.run(phases, &mut self.signals, frame, wires, &mut moved) };
        }
        if !done {
            return if moved { Progress::Moved } else { Progress::Idle };
        }
        if plan.scratch_bytes > KEPT_SCRATCH_BYTES {
            self.scratch = Vec::new();
        }
        Progress::Done
    }
}

impl Strand {
    /// Runs until the strand has to wait, and says whether it has ended.
    #[inline]
    unsafe fn run(
        &mut self,
        phases: &[Phase],
        signals: &mut [usize],
        frame: &Frame,
        wires: &mut Wires,
        moved: &mut bool,
    ) -> bool {
        while let Some(phase) = phases.get(self.at.phase) {
            let at = |span: &Span| frame.address(span, self.at.pass);
            match &phase.instructions[self.at.step] {
                Instruction::Start(transfer) => {
                    let mut state = State::default();
                    // SAFETY: see the module's doc.
                    let mut start =
                        || unsafe { frame.advance(transfer, self.at.pass, &mut state, wires) };
                    if transfer.queues || start() != Progress::Done {
                        self.pending.push((self.at.step, state));
                    }
                }
                Instruction::Wait => {
                    // SAFETY: see the module's doc.
                    if !self.pending.is_empty() && !unsafe { self.poll(phase, frame, wires, moved) }
                    {
                        return false;
                    }
                }
                Instruction::Copy { from, into, blocks } => {
                    for block in 0..blocks.count as isize {
                        let source = at(from).wrapping_offset(block * blocks.from_stride);
                        let target = at(into).wrapping_offset(block * blocks.into_stride);
                        // SAFETY: see the module's doc.
                        unsafe { copy_local(source, target, from.bytes) };
                    }
                }
                // SAFETY: see the module's doc.
                Instruction::Reduce { left, right, into } => unsafe {
                    frame.reduction.apply(at(left), at(right), at(into), into.bytes);
                },
                Instruction::Signal(event) => signals[*event] += 1,
                Instruction::Await(event) if signals[*event] == 0 => return false,
                Instruction::Await(event) => signals[*event] -= 1,
            }
            self.at.advance(phase.instructions.len(), phase.passes);
            *moved = true;
        }
        true
    }

    /// Gives every pending transfer a turn, and says whether all are done.
    #[inline]
    unsafe fn poll(
        &mut self,
        phase: &Phase,
        frame: &Frame,
        wires: &mut Wires,
        moved: &mut bool,
    ) -> bool {
        let transfer_at = |index: usize| match &phase.instructions[index] {
            Instruction::Start(transfer) => transfer,
            _ => unreachable!("only transfers are pending"),
        };
        let mut kept = 0;
        for next in 0..self.pending.len() {
            let (earlier, rest) = self.pending.split_at_mut(kept);
            let (index, state) = &mut rest[next - kept];
            let transfer = transfer_at(*index);
            let is_ahead = |(other, _): &(usize, State)| {
                transfer_at(*other)
                    .streams()
                    .any(|stream| transfer.streams().any(|own| own == stream))
            };
            let progress = if transfer.queues && earlier.iter().any(is_ahead) {
                Progress::Idle
            } else {
                // SAFETY: see the module's doc.
                unsafe { frame.advance(transfer, self.at.pass, state, wires) }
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

impl Frame {
    #[inline]
    pub fn address(&self, span: &Span, pass: usize) -> *mut u8 {
        self.buffers[span.buffer as usize].wrapping_add(span.offset_in(pass))
    }

    /// Starts `transfer`, or takes its next step.
    #[inline(always)]
    unsafe fn advance(
        &self,
        transfer: &Transfer,
        pass: usize,
        state: &mut State,
        wires: &mut Wires,
    ) -> Progress {
        let tag = self.tag.lane(transfer.lane);
        let (data, bytes) = (self.address(&transfer.data, pass), transfer.data.bytes);
        let room = Room { bytes, takes_less: transfer.takes_less };
        // SAFETY: see the module's doc. The transports pass on only fragments that lie within the
        // transfer, and cut them between elements.
        unsafe {
            match transfer.route {
                Route::Send { ref peers, ref cut } => {
                    let shm = wires.shm();
                    shm.lend(peers, tag, (data, bytes), &mut state.lending).unwrap_or_else(|| {
                        let progress = shm.send(peers, tag, (data, bytes), cut, &mut state.sending);
                        if progress == Progress::Idle {
                            shm.check_receivers(peers);
                        }
                        progress
                    })
                }
                Route::Receive { peer } if transfer.bypasses_cache => {
                    let copy = |at, fragment, bytes| stream_out(fragment, data.add(at), bytes);
                    let progress = wires.shm().receive(peer, tag, room, &mut state.receiving, copy);
                    wires.shm().count_streamed(progress)
                }
                Route::Receive { peer } => {
                    let copy = |at, fragment, bytes| read_out(fragment, data.add(at), bytes);
                    wires.shm().receive(peer, tag, room, &mut state.receiving, copy)
                }
                Route::ReceiveReduce { peer, incoming, ref with } => {
                    let reduce = |at, fragment, bytes| {
                        let own = self.address(with, pass).add(at);
                        self.reduction.apply_on(incoming, fragment, own, data.add(at), bytes);
                    };
                    wires.shm().receive(peer, tag, room, &mut state.receiving, reduce)
                }
                Route::Offer { peer, mode } => {
                    let shm = wires.shm();
                    shm.lend(&[peer], tag, (data, bytes), &mut state.lending).unwrap_or_else(|| {
                        shm.offer(peer, tag, (data, bytes), mode, &mut state.offering)
                    })
                }
                Route::Fetch { peer, mode } => {
                    wires.shm().fetch(peer, tag, (data, bytes), mode, &mut state.fetching)
                }
                Route::Local { ref from, slice_bytes } => {
                    let (at, slice) =
                        (state.copied_bytes, slice_bytes.min(bytes - state.copied_bytes));
                    let copy = if transfer.bypasses_cache { stream_out } else { copy_local };
                    copy(self.address(from, pass).add(at), data.add(at), slice);
                    state.copied_bytes += slice;
                    if state.copied_bytes == bytes { Progress::Done } else { Progress::Moved }
                }
                Route::NetworkSend { rank } => {
                    wires.follow(&mut state.ticket, |net| Some(net.send(rank, tag, data, bytes)))
                }
                Route::NetworkReceive { rank } => {
                    wires.follow(&mut state.ticket, |net| Some(net.receive(rank, tag, data, room)))
                }
            }
        }
    }
}
