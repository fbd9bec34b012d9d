//! One instruction, on one call's buffers.
//!
//! The checker proves of every schedule that its spans lie in their buffers, and that none is
//! touched while another step may be writing it. The `unsafe` blocks here rest on that.

use collsel_algorithms::Protocol;
use collsel_algorithms::schedule::{Span, Strided};

use super::Operands;
use super::plan::{Instruction, Route, Transfer};
use crate::datatype::TypeMap;
use crate::op::Reduction;
use crate::transport::shm::{
    Fetching, Lending, Offering, Receiving, Sending, SharedMemory, copy_local, read_out, stream_out,
};
use crate::transport::{Message, Progress, Room, Tag, Ticket, Transports};

/// What a plan is run on.
#[derive(Clone, Copy)]
pub struct Frame {
    /// Indexed by [`Buffer`](collsel_algorithms::schedule::Buffer).
    buffers: [*mut u8; 3],
    maps: *const [TypeMap; 2],
    reduction: Reduction,
    pub tag: Tag,
}

/// How far a transfer has come. Its route says which field counts.
#[derive(Clone, Copy, Default)]
pub struct State {
    lending: Lending,
    sending: Sending,
    receiving: Receiving,
    offering: Offering,
    fetching: Fetching,
    ticket: Option<Ticket>,
    copied_bytes: usize,
}

/// The safety of these is that of [`Execution::step`](super::Execution::step). `bounce` is the plan's.
impl Frame {
    #[inline(always)]
    pub(super) fn new(operands: &Operands, scratch: *mut u8, tag: Tag) -> Self {
        let Operands { input, output, reduction, maps } = *operands;
        Self { buffers: [input.cast_mut(), output, scratch], maps, reduction, tag }
    }

    /// Does an instruction that involves no other rank and no other strand.
    #[inline(always)]
    pub(super) unsafe fn compute(&self, instruction: &Instruction, pass: usize, bounce: &Span) {
        let at = |span: &Span| self.address(span, pass);
        // SAFETY: see the module's doc.
        unsafe {
            match instruction {
                Instruction::Copy { from, into, blocks: Strided { count: 1, .. } } => {
                    copy_local(at(from), at(into), from.bytes);
                }
                Instruction::Copy { from, into, blocks } => {
                    { *self }.convert([from, into], pass, blocks, [false; 2], bounce)
                }
                Instruction::Convert { from, into, blocks, typed } => {
                    { *self }.convert([from, into], pass, blocks, *typed, bounce)
                }
                Instruction::Reduce { left, right, into } => {
                    self.reduction.apply(at(left), at(right), at(into), into.bytes)
                }
                Instruction::ReduceTyped { spans, typed, slice_bytes } => {
                    { *self }.reduce_typed(spans, pass, *typed, *slice_bytes, bounce)
                }
                _ => {}
            }
        }
    }

    /// Does the whole of a short transfer in shared memory, or else nothing; says which. A receive
    /// looks for its message `looks` times.
    #[inline(always)]
    pub(super) unsafe fn transfer_at_once(
        &self,
        transfer: &Transfer,
        shm: &mut SharedMemory,
        looks: usize,
    ) -> bool {
        let tag = self.tag.lane(transfer.lane);
        let (data, bytes) = (self.address(&transfer.data, 0), transfer.data.bytes);
        // SAFETY: see the module's doc. A message that is passed on has the span's length.
        unsafe {
            match transfer.route {
                Route::Send { ref peers, ref cut, may_lend } => {
                    !(may_lend && shm.lends(peers, (data, bytes)))
                        && shm.send_whole(peers, tag, (data, bytes), cut)
                }
                Route::Receive { peer, poll } => shm.receive_whole(
                    peer,
                    tag,
                    bytes,
                    (poll, looks),
                    #[inline(always)]
                    |message| read_out(message, data, bytes),
                ),
                Route::ReceiveReduce { peer, poll, incoming, ref with } => {
                    let own = self.address(with, 0);
                    let reduce =
                        |message| self.reduction.apply_on(incoming, message, own, data, bytes);
                    shm.receive_whole(peer, tag, bytes, (poll, looks), reduce)
                }
                _ => { *self }.unpack_at_once(transfer, shm, looks),
            }
        }
    }

    #[inline(never)]
    unsafe fn unpack_at_once(
        &self,
        transfer: &Transfer,
        shm: &mut SharedMemory,
        looks: usize,
    ) -> bool {
        let Transfer { route: Route::Unpack { peer, poll }, lane, ref data, .. } = *transfer else {
            return false;
        };
        // SAFETY: see the module's doc. A message that is passed on has the span's length.
        let unpack = |message| unsafe { self.unpack(data, data.offset, message, data.bytes) };
        shm.receive_whole(peer, self.tag.lane(lane), data.bytes, (poll, looks), unpack)
    }

    /// Starts `transfer`, or takes its next step.
    #[inline(always)]
    pub(super) unsafe fn advance(
        &self,
        transfer: &Transfer,
        (pass, bounce): (usize, &Span),
        state: &mut State,
        transports: &mut Transports,
    ) -> Progress {
        let (tag, span) = (self.tag.lane(transfer.lane), &transfer.data);
        let (data, bytes) = (self.address(span, pass), span.bytes);
        let room = Room { bytes, takes_less: transfer.takes_less };
        // SAFETY: see the module's doc. The transports pass on only fragments that lie within the
        // transfer, and cut them between elements. The bounce buffer holds any fragment.
        unsafe {
            match transfer.route {
                Route::Send { ref peers, ref cut, .. } => {
                    let shm = transports.shm();
                    shm.lend(peers, tag, (data, bytes), &mut state.lending).unwrap_or_else(|| {
                        let fragment = |at, _| data.add(at).cast_const();
                        shm.send(peers, tag, (fragment, bytes), cut, &mut state.sending)
                    })
                }
                Route::Pack { ref peers, ref cut } => {
                    let packed = self.address(bounce, 0);
                    let fragment = |at, bytes| {
                        self.pack(span, span.offset_in(pass) + at, packed, bytes);
                        packed.cast_const()
                    };
                    transports.shm().send(peers, tag, (fragment, bytes), cut, &mut state.sending)
                }
                Route::Receive { peer, .. } if transfer.bypasses_cache => {
                    let copy = |at, fragment, bytes| stream_out(fragment, data.add(at), bytes);
                    let progress =
                        transports.shm().receive(peer, tag, room, &mut state.receiving, copy);
                    transports.shm().count_streamed(progress)
                }
                Route::Receive { peer, .. } => {
                    let copy = |at, fragment, bytes| read_out(fragment, data.add(at), bytes);
                    transports.shm().receive(peer, tag, room, &mut state.receiving, copy)
                }
                Route::ReceiveReduce { peer, incoming, ref with, .. } => {
                    let reduce = |at, fragment, bytes| {
                        let own = self.address(with, pass).add(at);
                        self.reduction.apply_on(incoming, fragment, own, data.add(at), bytes);
                    };
                    transports.shm().receive(peer, tag, room, &mut state.receiving, reduce)
                }
                Route::Unpack { peer, .. } => {
                    let unpack = |at, fragment, bytes| {
                        self.unpack(span, span.offset_in(pass) + at, fragment, bytes)
                    };
                    transports.shm().receive(peer, tag, room, &mut state.receiving, unpack)
                }
                Route::Offer { peer, mode, ref cut } => {
                    let (shm, fragment) = (transports.shm(), |at, _| data.add(at).cast_const());
                    shm.lend(&[peer], tag, (data, bytes), &mut state.lending)
                        .or_else(|| shm.offer(peer, tag, (data, bytes), mode, &mut state.offering))
                        .unwrap_or_else(|| {
                            shm.send(&[peer], tag, (fragment, bytes), cut, &mut state.sending)
                        })
                }
                Route::Fetch { peer, mode } => {
                    let state = (&mut state.fetching, &mut state.receiving);
                    transports.shm().fetch(peer, tag, (data, room), mode, state)
                }
                Route::Local { ref from, slice_bytes, typed } => {
                    let (at, slice) =
                        (state.copied_bytes, slice_bytes.min(bytes - state.copied_bytes));
                    if typed == [false; 2] {
                        let copy = if transfer.bypasses_cache { stream_out } else { copy_local };
                        copy(self.address(from, pass).add(at), data.add(at), slice);
                    } else {
                        let [from, into] = [from, span].map(|it| Span {
                            offset: it.offset + at,
                            bytes: slice,
                            ..*it
                        });
                        self.convert([&from, &into], pass, &Strided::ONE, typed, bounce);
                    }
                    state.copied_bytes += slice;
                    if state.copied_bytes == bytes { Progress::Done } else { Progress::Moved }
                }
                Route::Network { sends, rank, is_typed, protocol, from_bytes, ref then } => {
                    let may_block = !transports.is_nonblocking;
                    let progress = transports.follow(&mut state.ticket, || Message {
                        sends,
                        peer: rank,
                        tag,
                        data: self.places(span, pass, is_typed),
                        takes_less: room.takes_less,
                        protocol: if bytes < from_bytes { Protocol::Send } else { protocol },
                        may_block,
                    });
                    if let (Progress::Done, Some(then)) = (progress, then) {
                        self.compute(then, pass, bounce);
                    }
                    progress
                }
            }
        }
    }

    /// Where the bytes of `span` lie: an address, and their places relative to it.
    unsafe fn places(&self, span: &Span, pass: usize, is_typed: bool) -> (*mut u8, TypeMap) {
        if !is_typed {
            return (self.address(span, pass), TypeMap::run(span.bytes));
        }
        let buffer = span.buffer as usize;
        // SAFETY: a plan for a typed buffer is given its map.
        let map = unsafe { &(*self.maps)[buffer] };
        (self.buffers[buffer], map.stretch(span.offset_in(pass), span.bytes))
    }

    /// Copies blocks between any two buffers.
    #[inline(never)]
    unsafe fn convert(
        &self,
        [from, into]: [&Span; 2],
        pass: usize,
        blocks: &Strided,
        typed: [bool; 2],
        bounce: &Span,
    ) {
        let plain = |span: &Span, offset| self.buffers[span.buffer as usize].wrapping_add(offset);
        for block in 0..blocks.count as isize {
            let source = from.offset_in(pass).wrapping_add_signed(block * blocks.from_stride);
            let target = into.offset_in(pass).wrapping_add_signed(block * blocks.into_stride);
            // SAFETY: see the module's doc.
            unsafe {
                match typed {
                    [false, false] => {
                        copy_local(plain(from, source), plain(into, target), from.bytes)
                    }
                    [true, false] => self.pack(from, source, plain(into, target), from.bytes),
                    [false, true] => self.unpack(into, target, plain(from, source), from.bytes),
                    [true, true] => {
                        for at in (0..from.bytes).step_by(bounce.bytes) {
                            let (packed, bytes) =
                                (self.address(bounce, 0), bounce.bytes.min(from.bytes - at));
                            self.pack(from, source + at, packed, bytes);
                            self.unpack(into, target + at, packed, bytes);
                        }
                    }
                }
            }
        }
    }

    /// Reduces a slice at a time, with those of typed buffers packed in the bounce buffer's halves.
    #[inline(never)]
    unsafe fn reduce_typed(
        &self,
        spans @ [.., into]: &[Span; 3],
        pass: usize,
        typed: [bool; 3],
        slice_bytes: usize,
        bounce: &Span,
    ) {
        let halves =
            [0, slice_bytes, slice_bytes].map(|at| self.address(bounce, 0).wrapping_add(at));
        for at in (0..into.bytes).step_by(slice_bytes) {
            let bytes = slice_bytes.min(into.bytes - at);
            let slices: [_; 3] = std::array::from_fn(|index| match typed[index] {
                true => halves[index],
                false => self.address(&spans[index], pass).wrapping_add(at),
            });
            // SAFETY: see the module's doc. A half holds a slice, which is whole elements.
            unsafe {
                for index in (0..2).filter(|&index| typed[index]) {
                    self.pack(
                        &spans[index],
                        spans[index].offset_in(pass) + at,
                        slices[index],
                        bytes,
                    );
                }
                self.reduction.apply(slices[0], slices[1], slices[2], bytes);
                if typed[2] {
                    self.unpack(into, into.offset_in(pass) + at, slices[2], bytes);
                }
            }
        }
    }

    /// Copies `bytes` at `offset` of the typed buffer that `span` is in.
    unsafe fn pack(&self, span: &Span, offset: usize, packed: *mut u8, bytes: usize) {
        let buffer = span.buffer as usize;
        // SAFETY: see the module's doc; a plan for a typed buffer is given its map.
        unsafe { (*self.maps)[buffer].pack(self.buffers[buffer], offset, packed, bytes) }
    }

    unsafe fn unpack(&self, span: &Span, offset: usize, packed: *const u8, bytes: usize) {
        let buffer = span.buffer as usize;
        // SAFETY: as above.
        unsafe { (*self.maps)[buffer].unpack(self.buffers[buffer], offset, packed, bytes) }
    }

    #[inline]
    fn address(&self, span: &Span, pass: usize) -> *mut u8 {
        self.buffers[span.buffer as usize].wrapping_add(span.offset_in(pass))
    }
}
