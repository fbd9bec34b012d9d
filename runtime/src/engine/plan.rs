//! A schedule lowered for the executor: every transfer has its route, and is one that the route
//! can do.

use collsel_algorithms::schedule::{Buffer, Event, Lane, Side, Span, Step, Strided};
use collsel_algorithms::{Algorithm, CopyMode, Problem, Rank, Schedule, Transport};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Wires;
use super::sprint::Sprint;
use crate::group::Group;
use crate::shm::{Cut, MAX_STREAMED_ELEMENT_BYTES, SharedMemory};

/// What one rank executes for one call.
pub struct Plan {
    /// Each strand's phases.
    pub strands: Box<[Box<[Phase]>]>,
    pub sprint: Sprint,
    pub events: usize,
    /// The schedule's scratch, and then room for messages that are reduced after they arrive.
    pub scratch_bytes: usize,
}

/// Instructions that run `passes` times.
pub struct Phase {
    pub passes: usize,
    pub instructions: Box<[Instruction]>,
}

/// A [`Step`], lowered.
pub enum Instruction {
    Start(Transfer),
    Copy { from: Span, into: Span, blocks: Strided },
    Reduce { left: Span, right: Span, into: Span },
    Wait,
    Signal(Event),
    Await(Event),
}

/// A message of `data`, which is read or written according to the route.
pub struct Transfer {
    pub route: Route,
    pub lane: Lane,
    pub data: Span,
    /// Whether an earlier transfer of the round uses the same shared-memory stream, so that this
    /// one starts only after it.
    pub queues: bool,
    /// Whether a plain receive or a local copy writes `data` past the cache.
    pub bypasses_cache: bool,
    /// Whether a plain receive may get less than `data` holds.
    pub takes_less: bool,
}

/// How a message travels. A peer is an index in this node; a rank is the runtime's.
pub enum Route {
    Send { peers: Box<[usize]>, cut: Cut },
    Receive { peer: usize },
    ReceiveReduce { peer: usize, incoming: Side, with: Span },
    Offer { peer: usize, mode: CopyMode },
    Fetch { peer: usize, mode: CopyMode },
    NetworkSend { rank: Rank },
    NetworkReceive { rank: Rank },
    // A copy within this rank, a slice at a time, between the steps of the round's other transfers.
    Local { from: Span, slice_bytes: usize },
}

impl Transfer {
    /// The shared-memory streams that it uses: the peer, the lane, and whether this rank sends.
    pub fn streams(&self) -> impl Iterator<Item = (usize, Lane, bool)> {
        let (peers, sends) = match &self.route {
            Route::Send { peers, .. } => (&**peers, true),
            Route::Offer { peer, .. } => (std::slice::from_ref(peer), true),
            Route::Receive { peer }
            | Route::ReceiveReduce { peer, .. }
            | Route::Fetch { peer, .. } => (std::slice::from_ref(peer), false),
            Route::NetworkSend { .. } | Route::NetworkReceive { .. } | Route::Local { .. } => {
                (&[][..], false)
            }
        };
        peers.iter().map(move |&peer| (peer, self.lane, sends))
    }
}

impl Plan {
    /// This rank's part in solving `problem` with `algorithm`.
    pub fn of(algorithm: &Algorithm, problem: &Problem, group: &Group, wires: &Wires) -> Self {
        let schedule = algorithm.schedule(&group.layout, group.rank, problem);
        Self::new(&schedule, group, algorithm.transport(), problem.element_bytes, wires)
    }

    /// Lowers `schedule`, whose ranks are those of `group`.
    pub fn new(
        schedule: &Schedule,
        group: &Group,
        transport: Transport,
        element_bytes: usize,
        wires: &Wires,
    ) -> Self {
        let shm = wires.shm.as_ref();
        let whole_bytes =
            shm.map(|shm| shm.cut(transport.fragment_bytes, element_bytes).whole_bytes());
        let mut lowering = Lowering {
            group,
            transport,
            element_bytes,
            shm,
            max_message_bytes: wires.max_message_bytes,
            slice_bytes: whole_bytes.unwrap_or(usize::MAX),
            instructions: Vec::new(),
            round: Round::default(),
            staging_start: 0,
            scratch_bytes: schedule.scratch_bytes,
        };
        let strands = schedule.strands.iter().map(|strand| {
            lowering.staging_start = lowering.scratch_bytes.next_multiple_of(64);
            let phases = strand.phases.iter().map(|phase| {
                for (index, step) in phase.steps.iter().enumerate() {
                    lowering.step(step, phase.steps.get(index + 1));
                }
                Phase {
                    passes: phase.passes,
                    instructions: lowering.instructions.drain(..).collect(),
                }
            });
            phases.collect()
        });
        let strands: Box<[_]> = strands.collect();
        let sprint = shm.zip(whole_bytes).map(|(shm, bytes)| Sprint::new(&strands, bytes, shm));
        Self {
            sprint: sprint.unwrap_or_default(),
            strands,
            events: schedule.events,
            scratch_bytes: lowering.scratch_bytes,
        }
    }

    /// Lets messages be shorter than their receives, unless another piece would have to follow.
    pub fn take_less(&mut self, max_message_bytes: usize) {
        let phases = self.strands.iter_mut().flatten();
        for instruction in phases.flat_map(|phase| &mut phase.instructions) {
            if let Instruction::Start(transfer) = instruction {
                transfer.takes_less = transfer.data.bytes < max_message_bytes;
            }
        }
    }
}

struct Lowering<'a> {
    group: &'a Group,
    transport: Transport,
    element_bytes: usize,
    shm: Option<&'a SharedMemory>,
    max_message_bytes: usize,
    /// What a long local copy does at a time: as much as a packet takes.
    slice_bytes: usize,
    instructions: Vec<Instruction>,
    round: Round,
    /// Where the current strand's rounds stage their messages.
    staging_start: usize,
    scratch_bytes: usize,
}

#[derive(Default)]
struct Round {
    streams: FxHashSet<(usize, Lane, bool)>,
    /// For each peer, the packets that go to it less those that come from it.
    packets_owed: FxHashMap<usize, isize>,
    staged_bytes: usize,
    /// What its plain receives from shared memory and its local copies write.
    written_bytes: usize,
    /// The receives from shared memory. Starting one only looks for its message, so they go last.
    receives: Vec<Instruction>,
    /// The reductions that follow the wait.
    afterwards: Vec<Instruction>,
}

/// The way to another rank, for a message of some length.
enum Path {
    Stream(usize, Cut),
    SingleCopy(usize, CopyMode),
    Network(Rank),
}

impl Lowering<'_> {
    fn step(&mut self, step: &Step, next: Option<&Step>) {
        let instruction = match *step {
            Step::Send { to, lane, data } => return self.send(&[to], lane, data),
            Step::Multicast { ref to, lane, data } => return self.send(to, lane, data),
            Step::Recv { from, lane, into } => return self.receive(from, lane, into),
            Step::RecvReduce { from, lane, incoming, with, into } => {
                return self.receive_reduce(from, lane, incoming, with, into);
            }
            Step::Wait => return self.end_round(),
            // All that follows is the wait, so nothing needs this copy to be over sooner. In slices
            // it holds up no peer, and a source that is being sent too is read from memory once.
            Step::Copy { from, into, blocks: Strided::ONE }
                if next == Some(&Step::Wait) && from.bytes > self.slice_bytes =>
            {
                return self.start(Route::Local { from, slice_bytes: self.slice_bytes }, 0, into);
            }
            Step::Copy { from, into, blocks } => Instruction::Copy { from, into, blocks },
            Step::Reduce { left, right, into } => Instruction::Reduce { left, right, into },
            Step::Signal(event) => Instruction::Signal(event),
            Step::Await(event) => Instruction::Await(event),
        };
        self.instructions.push(instruction);
    }

    fn end_round(&mut self) {
        let Round { packets_owed, written_bytes, receives, afterwards, .. } =
            std::mem::take(&mut self.round);
        let is_long =
            self.shm.is_some_and(|it| written_bytes >= it.parameters().streaming_round_bytes);
        self.instructions.extend(receives);
        let in_round = |it: &&mut Instruction| !matches!(it, Instruction::Wait);
        for instruction in self.instructions.iter_mut().rev().take_while(in_round) {
            let Instruction::Start(transfer) = instruction else { continue };
            transfer.bypasses_cache = is_long;
            if let Route::Send { peers, cut } = &mut transfer.route {
                cut.is_exchange = matches!(**peers, [peer] if packets_owed[&peer] == 0);
            }
        }
        self.instructions.extend([Instruction::Wait].into_iter().chain(afterwards));
    }

    fn send(&mut self, to: &[Rank], lane: Lane, data: Span) {
        let (mut peers, mut shared_cut) = (Vec::new(), None);
        for &rank in to {
            match self.path(rank, data.bytes) {
                Path::Stream(peer, cut) => {
                    peers.push(peer);
                    shared_cut = Some(cut);
                }
                Path::SingleCopy(peer, mode) => self.start(Route::Offer { peer, mode }, lane, data),
                Path::Network(rank) => {
                    self.start_in_pieces(|| Route::NetworkSend { rank }, lane, data)
                }
            }
        }
        if let Some(cut) = shared_cut {
            self.start(Route::Send { peers: peers.into(), cut }, lane, data);
        }
    }

    fn receive(&mut self, from: Rank, lane: Lane, into: Span) {
        match self.path(from, into.bytes) {
            Path::Stream(peer, _) => self.start(Route::Receive { peer }, lane, into),
            Path::SingleCopy(peer, mode) => self.start(Route::Fetch { peer, mode }, lane, into),
            Path::Network(rank) => {
                self.start_in_pieces(|| Route::NetworkReceive { rank }, lane, into)
            }
        }
    }

    fn receive_reduce(&mut self, from: Rank, lane: Lane, incoming: Side, with: Span, into: Span) {
        if let Path::Stream(peer, _) = self.path(from, into.bytes)
            && self.element_bytes <= MAX_STREAMED_ELEMENT_BYTES
        {
            return self.start(Route::ReceiveReduce { peer, incoming, with }, lane, into);
        }
        // Spans that advance at different rates could meet in some pass, and not in others.
        let apart = with.buffer != into.buffer
            || (with.offset != into.offset && with.advance == into.advance);
        let landing = if apart { into } else { self.stage(into.bytes) };
        self.receive(from, lane, landing);
        self.round.afterwards.push(match incoming {
            Side::Left => Instruction::Reduce { left: landing, right: with, into },
            Side::Right => Instruction::Reduce { left: with, right: landing, into },
        });
    }

    fn path(&self, to: Rank, bytes: usize) -> Path {
        let rank = self.group.members[to];
        let Some((shm, peer)) = self.shm.and_then(|shm| Some((shm, shm.peer(rank)?))) else {
            return Path::Network(rank);
        };
        match shm.copy_mode(self.transport.copy, bytes) {
            CopyMode::Packets => {
                Path::Stream(peer, shm.cut(self.transport.fragment_bytes, self.element_bytes))
            }
            mode => Path::SingleCopy(peer, mode),
        }
    }

    fn stage(&mut self, bytes: usize) -> Span {
        let offset = self.staging_start + self.round.staged_bytes;
        self.round.staged_bytes += bytes.next_multiple_of(64);
        self.scratch_bytes = self.scratch_bytes.max(offset + bytes);
        Span { buffer: Buffer::Scratch, offset, bytes, advance: 0 }
    }

    /// Keeps every message within MPI's counts. Both ends cut at the same places.
    fn start_in_pieces(&mut self, route: impl Fn() -> Route, lane: Lane, data: Span) {
        for start in (0..data.bytes.max(1)).step_by(self.max_message_bytes) {
            let bytes = self.max_message_bytes.min(data.bytes - start);
            self.start(route(), lane, Span { offset: data.offset + start, bytes, ..data });
        }
    }

    fn start(&mut self, route: Route, lane: Lane, data: Span) {
        if matches!(route, Route::Receive { .. } | Route::Local { .. }) {
            self.round.written_bytes += data.bytes;
        }
        let mut transfer =
            Transfer { route, lane, data, queues: false, bypasses_cache: false, takes_less: false };
        transfer.queues =
            transfer.streams().filter(|&stream| !self.round.streams.insert(stream)).count() > 0;
        self.count_packets(&transfer);
        let receives = transfer.streams().any(|(.., sends)| !sends);
        if receives { &mut self.round.receives } else { &mut self.instructions }
            .push(Instruction::Start(transfer));
    }

    fn count_packets(&mut self, transfer: &Transfer) {
        let Some(shm) = self.shm else { return };
        if matches!(transfer.route, Route::Offer { .. } | Route::Fetch { .. }) {
            return;
        }
        for (peer, _, sends) in transfer.streams() {
            let packets = shm.packets(transfer.data.bytes, self.slice_bytes) as isize;
            *self.round.packets_owed.entry(peer).or_default() +=
                if sends { packets } else { -packets };
        }
    }
}
