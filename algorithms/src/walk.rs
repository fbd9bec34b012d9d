//! Steps through all ranks' schedules together, with no send buffered.
//!
//! The walk matches messages and knows which strands can go on. Its caller picks the order and
//! gives the steps their meaning: contents in the checker, time in the cost model.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::Rank;
use crate::schedule::{Cursor, Phase, Schedule, Step};
use crate::transfer::Channel;

/// A run of well-formed schedules. A **runner** is a strand, numbered across all ranks.
pub(crate) struct Walk<'a> {
    runners: Vec<Runner<'a>>,
    events: Vec<Vec<EventState>>,
    /// Transfers of one direction that await their other ends.
    channels: FxHashMap<Channel, Queue<'a>>,
    /// The receives so far of multicasts that lack some, by the sender's runner and step.
    gathering: FxHashMap<(usize, usize), Vec<At<'a>>>,
    sender: Option<At<'a>>,
    receivers: Vec<At<'a>>,
    woken: Vec<usize>,
}

/// One step in one pass, and who takes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct At<'a> {
    pub rank: Rank,
    pub strand: usize,
    pub runner: usize,
    pub cursor: Cursor,
    pub step: &'a Step,
}

struct Runner<'a> {
    rank: Rank,
    strand: usize,
    phases: &'a [Phase],
    cursor: Cursor,
    unmatched: usize,
    parked: bool,
}

#[derive(Clone, Default)]
struct EventState {
    signals: usize,
    parked: Option<usize>,
}

/// A queue that is never empty, and needs no allocation for its usual single item.
struct Queue<'a> {
    first: At<'a>,
    rest: VecDeque<At<'a>>,
}

impl<'a> Walk<'a> {
    pub fn new(schedules: &'a [Schedule]) -> Self {
        let runners = schedules.iter().enumerate().flat_map(|(rank, schedule)| {
            schedule.strands.iter().enumerate().map(move |(strand, steps)| Runner {
                rank,
                strand,
                phases: &steps.phases,
                cursor: Cursor::default(),
                unmatched: 0,
                parked: false,
            })
        });
        let runners: Vec<_> = runners.collect();
        Self {
            woken: (0..runners.len()).rev().collect(),
            runners,
            events: schedules.iter().map(|each| vec![EventState::default(); each.events]).collect(),
            channels: FxHashMap::default(),
            gathering: FxHashMap::default(),
            sender: None,
            receivers: Vec::new(),
        }
    }

    /// The rank of each runner.
    pub fn ranks(&self) -> impl ExactSizeIterator<Item = Rank> {
        self.runners.iter().map(|runner| runner.rank)
    }

    /// A runner that has yet to start, or that was blocked and no longer is.
    pub fn wake(&mut self) -> Option<usize> {
        self.woken.pop()
    }

    /// The step that a runner would take next, unless it has ended.
    pub fn peek(&self, runner: usize) -> Option<At<'a>> {
        let Runner { rank, strand, phases, cursor, .. } = self.runners[runner];
        let step = &phases.get(cursor.phase)?.steps[cursor.step];
        Some(At { rank, strand, runner, cursor, step })
    }

    /// Takes a runner's next step, unless it has ended or is blocked.
    pub fn step(&mut self, runner: usize) -> Option<At<'a>> {
        let at = self.peek(runner)?;
        self.sender = None;
        match *at.step {
            Step::Send { .. }
            | Step::Multicast { .. }
            | Step::Recv { .. }
            | Step::RecvReduce { .. } => {
                self.runners[runner].unmatched += 1;
                at.step.channels(at.rank).for_each(|(channel, _)| self.post(channel, at));
            }
            Step::Copy { .. } | Step::Reduce { .. } => {}
            Step::Wait => {
                let state = &mut self.runners[runner];
                state.parked = state.unmatched > 0;
                if state.parked {
                    return None;
                }
            }
            Step::Signal(event) => {
                let state = &mut self.events[at.rank][event];
                state.signals += 1;
                self.woken.extend(state.parked.take());
            }
            Step::Await(event) => {
                let state = &mut self.events[at.rank][event];
                if state.signals == 0 {
                    state.parked = Some(runner);
                    return None;
                }
                state.signals -= 1;
            }
        }
        let state = &mut self.runners[runner];
        let phase = &state.phases[at.cursor.phase];
        state.cursor.advance(phase.steps.len(), phase.passes);
        Some(at)
    }

    /// The send and the receives of the message whose last missing end the latest step started.
    pub fn message(&self) -> Option<(&At<'a>, &[At<'a>])> {
        Some((self.sender.as_ref()?, &self.receivers))
    }

    /// The steps at which runners stand that have not ended.
    pub fn unfinished(&self) -> impl Iterator<Item = At<'a>> {
        (0..self.runners.len()).filter_map(|runner| self.peek(runner))
    }

    /// For each channel with transfers that lack their other ends, the first of them.
    pub fn unmatched(&self) -> impl Iterator<Item = At<'a>> {
        self.channels.values().map(|queue| queue.first)
    }

    fn post(&mut self, channel: Channel, at: At<'a>) {
        let mut entry = match self.channels.entry(channel) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => {
                entry.insert(Queue { first: at, rest: VecDeque::new() });
                return;
            }
        };
        let queue = entry.get_mut();
        let other = queue.first;
        if other.rank == at.rank {
            return queue.rest.push_back(at);
        }
        match queue.rest.pop_front() {
            Some(next) => queue.first = next,
            None => drop(entry.remove()),
        }
        if at.rank == channel.0 { self.pair(at, other) } else { self.pair(other, at) }
    }

    fn pair(&mut self, send: At<'a>, receive: At<'a>) {
        self.receivers.clear();
        if let Step::Multicast { to, .. } = send.step {
            let key = (send.runner, send.cursor.step);
            let started = self.gathering.entry(key).or_default();
            started.push(receive);
            if started.len() < to.len() {
                return;
            }
            self.receivers.append(started);
        } else {
            self.receivers.push(receive);
        }
        self.sender = Some(send);
        for end in self.receivers.iter().chain([&send]) {
            let state = &mut self.runners[end.runner];
            state.unmatched -= 1;
            if state.unmatched == 0 && std::mem::take(&mut state.parked) {
                self.woken.push(end.runner);
            }
        }
    }
}
