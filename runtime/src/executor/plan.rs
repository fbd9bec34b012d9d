//! What the executor runs: a schedule in which every transfer has its route.

use std::ops::Range;

use collsel_algorithms::schedule::{Event, Lane, Side, Span, Strided};
use collsel_algorithms::{CopyMode, Protocol, Rank};
use smallvec::SmallVec;

use crate::transport::shm::{Cut, SpinPoll};

/// What one rank executes for one call.
#[derive(Clone)]
pub struct Plan {
    /// Those of all phases, one after another.
    pub(super) instructions: Vec<Instruction>,
    /// Each strand's phases.
    pub(super) strands: SmallVec<[SmallVec<[Phase; 1]>; 1]>,
    /// How many of the first instructions can each be done at once, if the peers are there.
    pub(super) straight: usize,
    /// Where the strand goes on after those, unless they are all that there is.
    pub(super) rest: Option<usize>,
    pub(super) events: usize,
    /// The schedule's scratch, and then what lowering adds.
    pub(super) scratch_bytes: usize,
    /// Scratch through which a fragment of a typed buffer passes, within one step.
    pub(super) bounce: Span,
}

/// Instructions that run `passes` times.
#[derive(Clone)]
pub struct Phase {
    pub passes: usize,
    pub instructions: Range<usize>,
}

/// A [`Step`](collsel_algorithms::schedule::Step), lowered. A plain tag is quicker to match than a niche.
#[derive(Clone)]
#[repr(u8)]
pub enum Instruction {
    Start(Transfer),
    Copy {
        from: Span,
        into: Span,
        blocks: Strided,
    },
    /// A copy of which the `typed` ends lie in typed buffers.
    Convert {
        from: Span,
        into: Span,
        blocks: Strided,
        typed: [bool; 2],
    },
    Reduce {
        left: Span,
        right: Span,
        into: Span,
    },
    /// One whose left operand, right operand or result is `typed`. A slice is whole elements.
    ReduceTyped {
        spans: [Span; 3],
        typed: [bool; 3],
        slice_bytes: usize,
    },
    Wait,
    Signal(Event),
    Await(Event),
}

/// A message of `data`, which is read or written according to the route.
#[derive(Clone)]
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

/// Indices among the ranks of this node.
pub type Peers = SmallVec<[usize; 2]>;

/// How a message travels. A peer is an index in this node; a rank is the runtime's.
#[derive(Clone)]
#[repr(u8)]
pub enum Route {
    /// One that `may_lend` is long enough to be read where it lies.
    Send {
        peers: Peers,
        cut: Cut,
        may_lend: bool,
    },
    Receive {
        peer: usize,
        poll: SpinPoll,
    },
    ReceiveReduce {
        peer: usize,
        poll: SpinPoll,
        incoming: Side,
        with: Span,
    },
    /// A send out of a typed buffer, a fragment at a time.
    Pack {
        peers: Peers,
        cut: Cut,
    },
    /// A receive straight into a typed buffer.
    Unpack {
        peer: usize,
        poll: SpinPoll,
    },
    /// A single copy. The cut is for a receiver that declines it.
    Offer {
        peer: usize,
        mode: CopyMode,
        cut: Cut,
    },
    Fetch {
        peer: usize,
        mode: CopyMode,
    },
    /// A message to or from another node. One of at least `from_bytes` goes by `protocol`.
    Network {
        sends: bool,
        rank: Rank,
        is_typed: bool,
        protocol: Protocol,
        from_bytes: usize,
        /// What reduces or unpacks it, as soon as it has arrived.
        then: Option<Box<Instruction>>,
    },
    /// A copy within this rank, a slice at a time, between the steps of the round's other transfers.
    Local {
        from: Span,
        slice_bytes: usize,
        typed: [bool; 2],
    },
}

impl Plan {
    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.instructions.capacity() * size_of::<Instruction>()
    }

    /// `whole_bytes` is the longest message that travels in one piece.
    pub(super) fn find_straight_start(&mut self, whole_bytes: usize) {
        let (first, is_all) = match &*self.strands {
            [] => (&[][..], true),
            [phases] if phases[0].passes == 1 => {
                (&self.instructions[phases[0].instructions.clone()], phases.len() == 1)
            }
            _ => return,
        };
        let is_straight = |instruction: &&Instruction| match instruction {
            Instruction::Start(Transfer { route, data, .. }) => {
                use Route::*;
                matches!(route, Send { .. } | Receive { .. } | ReceiveReduce { .. } | Unpack { .. })
                    && data.bytes <= whole_bytes
            }
            Instruction::Signal(_) | Instruction::Await(_) => false,
            _ => true,
        };
        let straight = first.iter().take_while(is_straight).count();
        let ends_with_wait = matches!(first.last(), Some(Instruction::Wait));
        // A strand cannot go on from past the end of a phase.
        (self.straight, self.rest) = match () {
            () if straight < first.len() => (straight, Some(straight)),
            () if is_all => (straight - usize::from(ends_with_wait), None),
            () => (straight - 1, Some(straight - 1)),
        };
    }
}

impl Route {
    /// The peers whose shared-memory streams it uses, and whether this rank sends.
    #[inline]
    pub fn streams(&self) -> (&[usize], bool) {
        match self {
            Self::Send { peers, .. } | Self::Pack { peers, .. } => (peers, true),
            Self::Offer { peer, .. } => (std::slice::from_ref(peer), true),
            Self::Receive { peer, .. }
            | Self::ReceiveReduce { peer, .. }
            | Self::Unpack { peer, .. }
            | Self::Fetch { peer, .. } => (std::slice::from_ref(peer), false),
            Self::Network { .. } | Self::Local { .. } => (&[], false),
        }
    }
}

impl Transfer {
    /// Whether it uses one of the streams of `other`.
    pub fn shares_a_stream_with(&self, other: &Self) -> bool {
        let ((own, sends), (theirs, they_send)) = (self.route.streams(), other.route.streams());
        self.lane == other.lane
            && sends == they_send
            && own.iter().any(|peer| theirs.contains(peer))
    }
}
