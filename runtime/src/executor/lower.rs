//! From a schedule to a plan. Programs change their counts in every call, so this has to be cheap:
//! for a few peers it allocates once.

use collsel_algorithms::schedule::{Buffer, Lane, Side, Span, Step, Strided};
use collsel_algorithms::{CopyMode, Protocol, Rank, Schedule, Transport};
use smallvec::{SmallVec, smallvec};

use super::plan::{Instruction, Peers, Phase, Plan, Route, Transfer};
use crate::transport::Transports;
use crate::transport::shm::{Cut, MAX_STREAMED_ELEMENT_BYTES, SharedMemory, SpinPoll};

/// The most that passes through the bounce buffer at a time where there is no shared memory.
const BOUNCE_BYTES: usize = 32 << 10;

/// Every library sends a message of this length without asking its receiver first.
const EAGER_BYTES: usize = 4 << 10;

/// What a plan depends on, besides its schedule and the transports.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub transport: Transport,
    /// What a reduction cannot split.
    pub element_bytes: usize,
    /// Whether the input and the output are typed buffers, with gaps or out of order.
    pub typed: [bool; 2],
    /// Whether a message may be shorter than its receive.
    pub takes_less: bool,
    /// Whether that may be so on any rank, so that the two ends cannot choose a protocol by length.
    pub has_private_counts: bool,
}

impl Plan {
    /// Lowers `schedule`. `rank_of` gives the runtime's rank for each of its own.
    pub fn new(
        schedule: &Schedule,
        terms: Terms,
        rank_of: &dyn Fn(Rank) -> Rank,
        transports: &Transports,
    ) -> Self {
        let shm = transports.shm.as_ref();
        let cut = shm.map(|shm| shm.cut(terms.transport.fragment_bytes, terms.element_bytes));
        let bounce_bytes =
            cut.map_or(BOUNCE_BYTES, |cut| cut.longest_bytes()).max(2 * terms.element_bytes);
        let bounce = scratch(
            schedule.scratch_bytes,
            if terms.typed == [false; 2] { 0 } else { bounce_bytes },
        );
        let steps =
            schedule.strands.iter().flat_map(|it| &it.phases).map(|it| it.steps.len()).sum();
        let mut lowering = Lowering {
            terms,
            rank_of,
            shm: shm.zip(cut),
            max_message_bytes: transports.max_message_bytes,
            staging_bytes: transports.staging_bytes,
            protocol: terms.transport.protocol.unwrap_or(transports.protocol.0),
            one_sided_bytes: if terms.has_private_counts { 0 } else { transports.protocol.1 },
            whole_bytes: cut.map_or(usize::MAX, |cut| cut.whole_bytes()),
            instructions: Vec::with_capacity(steps),
            round: Round {
                peers: smallvec![Use::default(); shm.map_or(0, SharedMemory::ranks)],
                ..Round::default()
            },
            bounce_bytes,
            staging_start: 0,
            scratch_bytes: if bounce.bytes > 0 {
                bounce.offset + bounce.bytes
            } else {
                schedule.scratch_bytes
            },
        };
        let mut strands = SmallVec::new();
        for strand in &schedule.strands {
            lowering.staging_start = lowering.scratch_bytes;
            let mut phases = SmallVec::new();
            for phase in &strand.phases {
                let first = lowering.instructions.len();
                for (index, step) in phase.steps.iter().enumerate() {
                    lowering.step(step, phase.steps.get(index + 1));
                }
                phases.push(Phase {
                    passes: phase.passes,
                    instructions: first..lowering.instructions.len(),
                });
            }
            strands.push(phases);
        }
        let Lowering { instructions, scratch_bytes, whole_bytes, .. } = lowering;
        let mut plan = Self {
            instructions,
            strands,
            straight: 0,
            rest: Some(0),
            events: schedule.events,
            scratch_bytes,
            bounce,
        };
        if shm.is_some() {
            plan.find_straight_start(whole_bytes);
        }
        plan
    }
}

struct Lowering<'a> {
    terms: Terms,
    rank_of: &'a dyn Fn(Rank) -> Rank,
    shm: Option<(&'a SharedMemory, Cut)>,
    max_message_bytes: usize,
    staging_bytes: usize,
    protocol: Protocol,
    one_sided_bytes: usize,
    /// What a packet takes, and so what a long local copy does at a time.
    whole_bytes: usize,
    bounce_bytes: usize,
    instructions: Vec<Instruction>,
    round: Round,
    /// Where the current strand's rounds stage their messages.
    staging_start: usize,
    scratch_bytes: usize,
}

#[derive(Default)]
struct Round {
    /// Its first instruction.
    start: usize,
    /// For each rank of the node.
    peers: SmallVec<[Use; 4]>,
    staged_bytes: usize,
    /// What its plain receives from shared memory and its local copies write.
    written_bytes: usize,
    /// The receives from shared memory. Starting one only looks for its message, so they go last.
    receives: SmallVec<[Instruction; 1]>,
    /// How many messages come from other nodes, and how many go there.
    crossings: [usize; 2],
    /// What follows the wait.
    afterwards: Vec<Instruction>,
}

/// What a round has to do with one peer.
#[derive(Clone, Copy, Default)]
struct Use {
    /// A bit for each lane on which this rank receives, and on which it sends.
    lanes: [u32; 2],
    /// The packets that go to it, less those that come from it.
    packets_owed: isize,
}

/// The way to another rank, for a message of some length.
enum Path {
    Stream(usize, Cut),
    SingleCopy(usize, Cut, CopyMode),
    Network(Rank),
}

impl Lowering<'_> {
    fn step(&mut self, step: &Step, next: Option<&Step>) {
        match *step {
            Step::Send { to, lane, data } => self.send(&[to], lane, data),
            Step::Multicast { ref to, lane, data } => self.send(to, lane, data),
            Step::Recv { from, lane, into } => self.receive(from, lane, into),
            Step::RecvReduce { from, lane, incoming, with, into } => {
                self.receive_reduce(from, lane, incoming, with, into);
            }
            Step::Wait => self.end_round(),
            // All that follows is the wait, so nothing needs this copy to be over sooner. In slices
            // it holds up no peer, and a source that is being sent too is read from memory once.
            Step::Copy { from, into, blocks: Strided::ONE }
                if from.bytes > self.whole_bytes && matches!(next, Some(Step::Wait)) =>
            {
                let typed = [self.is_typed(from), self.is_typed(into)];
                self.start(Route::Local { from, slice_bytes: self.whole_bytes, typed }, 0, into);
            }
            Step::Copy { from, into, blocks } => {
                self.instructions.push(self.copy(from, into, blocks))
            }
            Step::Reduce { left, right, into } => {
                self.instructions.push(self.reduce([left, right, into]))
            }
            Step::Signal(event) => self.instructions.push(Instruction::Signal(event)),
            Step::Await(event) => self.instructions.push(Instruction::Await(event)),
        }
    }

    fn end_round(&mut self) {
        let Round { start, peers, staged_bytes, written_bytes, receives, crossings, afterwards } =
            &mut self.round;
        self.instructions.extend(receives.drain(..));
        if let [(1..), sends @ (1..)] = std::mem::take(crossings) {
            order_crossings(&mut self.instructions[*start..], sends);
        }
        if let Some((shm, _)) = self.shm {
            let is_long = *written_bytes >= shm.parameters().streaming_round_bytes;
            for instruction in &mut self.instructions[*start..] {
                let Instruction::Start(transfer) = instruction else { continue };
                transfer.bypasses_cache = is_long;
                match &mut transfer.route {
                    Route::Send { peers: to, cut, .. } | Route::Pack { peers: to, cut } => {
                        cut.is_exchange = matches!(**to, [peer] if peers[peer].packets_owed == 0);
                    }
                    Route::Receive { peer, poll }
                    | Route::ReceiveReduce { peer, poll, .. }
                    | Route::Unpack { peer, poll } => {
                        *poll = shm.spin_poll(transfer.data.bytes, peers[*peer].lanes[1] != 0);
                    }
                    _ => {}
                }
            }
            peers.fill(Use::default());
        }
        self.instructions.push(Instruction::Wait);
        self.instructions.append(afterwards);
        (*start, *staged_bytes, *written_bytes) = (self.instructions.len(), 0, 0);
    }

    fn send(&mut self, to: &[Rank], lane: Lane, mut data: Span) {
        let crosses = |&rank: &Rank| matches!(self.path(rank, data.bytes), Path::Network(_));
        if self.is_typed(data)
            && (data.bytes <= self.whole_bytes || to.iter().any(crosses))
            && self.may_stage(data.bytes)
        {
            let packed = self.stage(data.bytes);
            self.instructions.push(self.copy(data, packed, Strided::ONE));
            data = packed;
        }
        let (is_typed, mut peers, mut shared_cut) = (self.is_typed(data), Peers::new(), None);
        for &rank in to {
            match self.path(rank, data.bytes) {
                Path::SingleCopy(peer, cut, mode) if !is_typed => {
                    self.start(Route::Offer { peer, mode, cut }, lane, data)
                }
                Path::Stream(peer, cut) | Path::SingleCopy(peer, cut, _) => {
                    peers.push(peer);
                    shared_cut = Some(cut);
                }
                Path::Network(rank) => self.cross((true, rank), lane, data, |_, _| None),
            }
        }
        let (Some(cut), Some((shm, _))) = (shared_cut, self.shm) else { return };
        let route = match is_typed {
            true => Route::Pack { peers, cut },
            false => Route::Send { peers, cut, may_lend: data.bytes >= shm.direct_read_bytes() },
        };
        self.start(route, lane, data);
    }

    fn receive(&mut self, from: Rank, lane: Lane, into: Span) {
        let (is_typed, poll) = (self.is_typed(into), SpinPoll::default());
        match self.path(from, into.bytes) {
            Path::Stream(peer, _) | Path::SingleCopy(peer, ..) if is_typed => {
                self.start(Route::Unpack { peer, poll }, lane, into)
            }
            Path::Stream(peer, _) => self.start(Route::Receive { peer, poll }, lane, into),
            Path::SingleCopy(peer, _, mode) => self.start(Route::Fetch { peer, mode }, lane, into),
            Path::Network(rank) if is_typed && self.may_stage(into.bytes) => {
                let packed = self.stage(into.bytes);
                self.cross((false, rank), lane, packed, |this, piece| {
                    Some(this.copy(piece(packed), piece(into), Strided::ONE))
                });
            }
            Path::Network(rank) => self.cross((false, rank), lane, into, |_, _| None),
        }
    }

    fn receive_reduce(&mut self, from: Rank, lane: Lane, incoming: Side, with: Span, into: Span) {
        if let Path::Stream(peer, _) = self.path(from, into.bytes)
            && self.terms.element_bytes <= MAX_STREAMED_ELEMENT_BYTES
            && !(self.is_typed(with) || self.is_typed(into))
        {
            let route = Route::ReceiveReduce { peer, poll: SpinPoll::default(), incoming, with };
            return self.start(route, lane, into);
        }
        // Spans that advance at different rates could meet in some pass, and not in others.
        let apart = with.buffer != into.buffer
            || (with.offset != into.offset && with.advance == into.advance);
        let landing = if apart && !self.is_typed(into) { into } else { self.stage(into.bytes) };
        let spans = match incoming {
            Side::Left => [landing, with, into],
            Side::Right => [with, landing, into],
        };
        let most_bytes = self.max_message_bytes;
        match self.path(from, into.bytes) {
            Path::Network(rank)
                if into.bytes <= most_bytes
                    || most_bytes.is_multiple_of(self.terms.element_bytes) =>
            {
                self.cross((false, rank), lane, landing, |this, piece| {
                    Some(this.reduce(spans.map(piece)))
                })
            }
            _ => {
                self.receive(from, lane, landing);
                self.round.afterwards.push(self.reduce(spans));
            }
        }
    }

    fn reduce(&self, spans @ [left, right, into]: [Span; 3]) -> Instruction {
        match spans.map(|span| self.is_typed(span)) {
            [false, false, false] => Instruction::Reduce { left, right, into },
            typed => {
                let element_bytes = self.terms.element_bytes;
                let slice_bytes = self.bounce_bytes / 2 / element_bytes * element_bytes;
                Instruction::ReduceTyped { spans, typed, slice_bytes }
            }
        }
    }

    fn copy(&self, from: Span, into: Span, blocks: Strided) -> Instruction {
        match [self.is_typed(from), self.is_typed(into)] {
            [false, false] => Instruction::Copy { from, into, blocks },
            typed => Instruction::Convert { from, into, blocks, typed },
        }
    }

    fn is_typed(&self, span: Span) -> bool {
        span.bytes > 0 && self.terms.typed.get(span.buffer as usize) == Some(&true)
    }

    fn path(&self, to: Rank, bytes: usize) -> Path {
        let rank = (self.rank_of)(to);
        let Some((shm, cut, peer)) =
            self.shm.and_then(|(shm, cut)| Some((shm, cut, shm.peer(rank)?)))
        else {
            return Path::Network(rank);
        };
        match shm.copy_mode(self.terms.transport.copy, bytes) {
            CopyMode::Packets => Path::Stream(peer, cut),
            mode => Path::SingleCopy(peer, cut, mode),
        }
    }

    fn may_stage(&self, bytes: usize) -> bool {
        self.round.staged_bytes + bytes <= self.staging_bytes
    }

    /// Scratch that lasts until the round's last instruction.
    fn stage(&mut self, bytes: usize) -> Span {
        let span = scratch(self.staging_start + self.round.staged_bytes, bytes);
        self.round.staged_bytes = span.offset + bytes - self.staging_start;
        self.scratch_bytes = self.scratch_bytes.max(span.offset + bytes);
        span
    }

    /// Starts a message to or from another node, in pieces that MPI can count. Both ends cut at the same
    /// places. `then` says what follows a piece's arrival, given a way to cut that piece from a span.
    fn cross(
        &mut self,
        (sends, rank): (bool, Rank),
        lane: Lane,
        data: Span,
        then: impl Fn(&Self, &dyn Fn(Span) -> Span) -> Option<Instruction>,
    ) {
        let (is_typed, protocol, from_bytes) =
            (self.is_typed(data), self.protocol, self.one_sided_bytes);
        self.round.crossings[usize::from(sends)] += 1;
        for start in (0..data.bytes.max(1)).step_by(self.max_message_bytes) {
            let bytes = self.max_message_bytes.min(data.bytes - start);
            let piece = |span: Span| Span { offset: span.offset + start, bytes, ..span };
            let then = then(self, &piece).map(Box::new);
            self.start(
                Route::Network { sends, rank, is_typed, protocol, from_bytes, then },
                lane,
                piece(data),
            );
        }
    }

    #[inline(always)]
    fn start(&mut self, route: Route, lane: Lane, data: Span) {
        if matches!(route, Route::Receive { .. } | Route::Local { .. }) {
            self.round.written_bytes += data.bytes;
        }
        let ((peers, sends), mut queues) = (route.streams(), false);
        let packets = match (&route, self.shm) {
            (Route::Offer { .. } | Route::Fetch { .. }, _) | (_, None) => 0,
            (_, Some((shm, _))) => shm.packets(data.bytes, self.whole_bytes) as isize,
        };
        for &peer in peers {
            let Use { lanes, packets_owed } = &mut self.round.peers[peer];
            queues |= lanes[usize::from(sends)] & 1 << lane != 0;
            lanes[usize::from(sends)] |= 1 << lane;
            *packets_owed += if sends { packets } else { -packets };
        }
        let receives = !sends && !peers.is_empty();
        // After a piece of the full length, another has to follow.
        let takes_less = self.terms.takes_less && data.bytes < self.max_message_bytes;
        let start = Instruction::Start(Transfer {
            route,
            lane,
            data,
            queues,
            bypasses_cache: false,
            takes_less,
        });
        if receives { self.round.receives.push(start) } else { self.instructions.push(start) }
    }
}

/// Posts short receives before a round's `sends`, during which their messages could arrive; but a lone
/// send is not kept waiting. Long receives go last. Posting one answers its sender's request, which
/// starts that rank's data; its answer to a later request would queue behind all of that data.
fn order_crossings(round: &mut [Instruction], sends: usize) {
    let is_start = |it: &Instruction| matches!(it, Instruction::Start(_));
    let received_bytes = |it: &Instruction| match it {
        Instruction::Start(Transfer {
            route: Route::Network { sends: false, .. }, data, ..
        }) => Some(data.bytes),
        _ => None,
    };
    // They move together, since those from one rank are matched in order.
    let go_first =
        sends > 1 && round.iter().filter_map(received_bytes).all(|bytes| bytes <= EAGER_BYTES);
    for starts in round.chunk_by_mut(|a, b| is_start(a) && is_start(b)) {
        starts.sort_by_key(|it| received_bytes(it).is_some() != go_first);
    }
}

/// Scratch from the first cache line after `end`.
fn scratch(end: usize, bytes: usize) -> Span {
    Span { buffer: Buffer::Scratch, offset: end.next_multiple_of(64), bytes, advance: 0 }
}
