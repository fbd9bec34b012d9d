//! The start of a plan as straight-line code, for small messages in shared memory.
//!
//! A small call has tens of nanoseconds to spend, which the executor's bookkeeping would double. A
//! sprint does each step at once or not at all, so it keeps no state; at the first step that would
//! have to wait for long, the executor takes over.

use collsel_algorithms::schedule::{Lane, Side, Span, Strided};

use super::execution::Frame;
use super::plan::{Instruction, Phase, Route, Transfer};
use crate::shm::{Cut, SharedMemory, Vigil, copy_local};

/// The first instructions of a plan with one strand.
#[derive(Default)]
pub struct Sprint {
    /// Each with its place in the first phase. Waits are left out, since nothing is ever pending.
    legs: Box<[(usize, Leg)]>,
    /// Where the executor goes on afterwards, unless that was the whole plan.
    rest: Option<usize>,
}

enum Leg {
    // Comes before a send that is long enough to be lent, and leaves a loan to the executor.
    StopIfLent { peers: Box<[usize]>, data: Span },
    Send { peers: Box<[usize]>, lane: Lane, data: Span, cut: Cut },
    Receive { peer: usize, lane: Lane, into: Span, vigil: Vigil },
    ReceiveReduce { peer: usize, lane: Lane, incoming: Side, with: Span, into: Span, vigil: Vigil },
    Copy { from: Span, into: Span },
    Reduce { left: Span, right: Span, into: Span },
}

impl Sprint {
    /// `whole_bytes` is the longest message that travels in one piece.
    pub fn new(strands: &[Box<[Phase]>], whole_bytes: usize, shm: &SharedMemory) -> Self {
        let (instructions, is_all) = match strands {
            [phases] if phases.first().is_some_and(|first| first.passes == 1) => {
                (&*phases[0].instructions, phases.len() == 1)
            }
            _ => (&[][..], strands.iter().all(|phases| phases.is_empty())),
        };
        let steps =
            instructions.iter().enumerate().filter(|(_, it)| !matches!(it, Instruction::Wait));
        let vigil = |step: usize, peer: usize, bytes| {
            let round =
                instructions[..step].iter().rev().take_while(|it| !matches!(it, Instruction::Wait));
            let mut transfers = round
                .filter_map(|it| if let Instruction::Start(it) = it { Some(it) } else { None });
            shm.vigil(
                bytes,
                transfers.any(|it| it.streams().any(|(to, _, sends)| sends && to == peer)),
            )
        };
        let legs: Vec<_> = steps
            .clone()
            .map_while(|(step, it)| {
                Some((step, Leg::new(it, whole_bytes, |peer, bytes| vigil(step, peer, bytes))?))
            })
            .collect();
        let first_left = steps.map(|(step, _)| step).nth(legs.len());
        let with_stop = |(step, leg): (usize, Leg)| {
            leg.stop(shm.direct_read_bytes()).into_iter().chain([leg]).map(move |leg| (step, leg))
        };
        let legs = legs.into_iter().flat_map(with_stop).collect();
        // The executor cannot start past a phase's end, so it gets the last instruction if that is
        // a wait, and the whole phase otherwise.
        match (first_left, instructions.last()) {
            (Some(_), _) => Self { legs, rest: first_left },
            (None, _) if is_all => Self { legs, rest: None },
            (None, Some(Instruction::Wait)) => Self { legs, rest: Some(instructions.len() - 1) },
            (None, _) => Self { legs: Box::default(), rest: Some(0) },
        }
    }

    /// Runs as far as it can, and says at which step the executor has to go on, if it has to. A
    /// receive looks for its message `looks` times.
    ///
    /// # Safety
    /// As for [`Execution::step`](super::Execution::step), on a plan that has not started.
    #[inline(always)]
    pub unsafe fn run(&self, frame: &Frame, shm: &mut SharedMemory, looks: usize) -> Option<usize> {
        let at = |span: &Span| frame.address(span, 0);
        for (step, leg) in &self.legs {
            // SAFETY: as in the executor. A message that is passed on has the span's length.
            let is_done = unsafe {
                match leg {
                    Leg::StopIfLent { peers, data } => !shm.lends(peers, (at(data), data.bytes)),
                    Leg::Send { peers, lane, data, cut } => {
                        shm.send_whole(peers, frame.tag.lane(*lane), (at(data), data.bytes), cut)
                    }
                    Leg::Receive { peer, lane, into, vigil } => {
                        let copy = |data| crate::shm::read_out(data, at(into), into.bytes);
                        shm.receive_whole(
                            *peer,
                            frame.tag.lane(*lane),
                            into.bytes,
                            (*vigil, looks),
                            copy,
                        )
                    }
                    Leg::ReceiveReduce { peer, lane, incoming, with, into, vigil } => {
                        let reduce = |data| {
                            frame.reduction.apply_on(
                                *incoming,
                                data,
                                at(with),
                                at(into),
                                into.bytes,
                            )
                        };
                        shm.receive_whole(
                            *peer,
                            frame.tag.lane(*lane),
                            into.bytes,
                            (*vigil, looks),
                            reduce,
                        )
                    }
                    Leg::Copy { from, into } => {
                        copy_local(at(from), at(into), from.bytes);
                        true
                    }
                    Leg::Reduce { left, right, into } => {
                        frame.reduction.apply(at(left), at(right), at(into), into.bytes);
                        true
                    }
                }
            };
            if !is_done {
                return Some(*step);
            }
        }
        self.rest
    }
}

impl Leg {
    fn new(
        instruction: &Instruction,
        whole_bytes: usize,
        vigil: impl Fn(usize, usize) -> Vigil,
    ) -> Option<Self> {
        Some(match *instruction {
            Instruction::Start(Transfer { ref route, lane, data, .. })
                if data.bytes <= whole_bytes =>
            {
                match *route {
                    Route::Send { ref peers, cut } => {
                        Self::Send { peers: peers.clone(), lane, data, cut }
                    }
                    Route::Receive { peer } => {
                        Self::Receive { peer, lane, into: data, vigil: vigil(peer, data.bytes) }
                    }
                    Route::ReceiveReduce { peer, incoming, with } => Self::ReceiveReduce {
                        peer,
                        lane,
                        incoming,
                        with,
                        into: data,
                        vigil: vigil(peer, data.bytes),
                    },
                    _ => return None,
                }
            }
            Instruction::Copy { from, into, blocks: Strided::ONE } => Self::Copy { from, into },
            Instruction::Reduce { left, right, into } => Self::Reduce { left, right, into },
            _ => return None,
        })
    }

    /// The check that has to come before this leg, if any.
    fn stop(&self, direct_read_bytes: usize) -> Option<Self> {
        match *self {
            Self::Send { ref peers, data, .. } if data.bytes >= direct_read_bytes => {
                Some(Self::StopIfLent { peers: peers.clone(), data })
            }
            _ => None,
        }
    }
}
