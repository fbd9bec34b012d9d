//! Walks schedules in order of time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Link, Model};
use crate::schedule::{Schedule, Step};
use crate::walk::{At, Walk};
use crate::{Layout, Rank};

/// What a simulation reports, in order of time.
pub(crate) enum Happening<'a> {
    /// A step begins.
    Step(At<'a>),
    /// Every transfer that this runner has started is over.
    RoundEnd { runner: usize },
}

impl Model {
    /// The time at which the last strand ends.
    pub(crate) fn simulate<'a>(
        &self,
        layout: &Layout,
        schedules: &'a [Schedule],
        mut report: impl FnMut(Happening<'a>),
    ) -> f64 {
        let mut walk = Walk::new(schedules);
        let mut machine = Machine {
            model: self,
            layout,
            runners: walk.ranks().map(|rank| Runner { rank, ..Default::default() }).collect(),
            cores: vec![Resource::default(); schedules.len()],
            links: vec![Default::default(); layout.shape().nodes],
        };
        // Floats that are not negative are ordered as their bits are.
        let mut agenda = BinaryHeap::new();
        let mut now_us = 0.0_f64;
        loop {
            while let Some(runner) = walk.wake() {
                agenda.push(Reverse((now_us.to_bits(), runner)));
            }
            let Some(Reverse((time, runner))) = agenda.pop() else {
                return if walk.unfinished().next().is_some() { f64::INFINITY } else { now_us };
            };
            now_us = f64::from_bits(time);
            let next_us = if machine.runners[runner].ending_round {
                report(Happening::RoundEnd { runner });
                machine.end_round(runner, now_us)
            } else if let Some(at) = walk.step(runner) {
                report(Happening::Step(at));
                let next_us = machine.step(&at, now_us);
                if let Some((send, receives)) = walk.message() {
                    machine.carry(send, receives, next_us);
                }
                next_us
            } else {
                continue;
            };
            agenda.push(Reverse((next_us.to_bits(), runner)));
        }
    }
}

struct Machine<'a> {
    model: &'a Model,
    layout: &'a Layout,
    runners: Vec<Runner>,
    cores: Vec<Resource>,
    links: Vec<NodeLink>,
}

#[derive(Default)]
struct Runner {
    rank: Rank,
    /// When each send of the current pass was posted, by step.
    posted_us: Vec<f64>,
    /// When the last of the matched transfers ends.
    transfers_end_us: f64,
    /// The core's work on what the round receives, which is done at its end.
    owed_us: f64,
    ending_round: bool,
}

#[derive(Clone, Copy, Default)]
struct NodeLink {
    outwards: Resource,
    inwards: Resource,
}

#[derive(Clone, Copy, Default)]
struct Resource {
    free_us: f64,
}

impl Resource {
    /// Queues a job, and returns when it ends. No work needs no turn.
    fn serve(&mut self, now_us: f64, work_us: f64) -> f64 {
        if work_us == 0.0 {
            return now_us;
        }
        self.free_us = self.free_us.max(now_us) + work_us;
        self.free_us
    }
}

impl Machine<'_> {
    /// Returns when the strand can go on.
    fn step(&mut self, at: &At, now_us: f64) -> f64 {
        let model = self.model;
        let work_us = match *at.step {
            Step::Send { .. } | Step::Multicast { .. } => {
                let peers = at.step.peers();
                let far = peers.iter().filter(|&&peer| !self.share_node(at.rank, peer)).count();
                let near_us = if far < peers.len() { model.inside_node.overhead_us } else { 0.0 };
                near_us + far as f64 * model.between_nodes.overhead_us
            }
            Step::Copy { from, blocks, .. } => {
                (from.bytes * blocks.count) as f64 * model.copy_us_per_byte
            }
            Step::Reduce { into, .. } => into.bytes as f64 * model.reduce_us_per_byte,
            Step::Wait => {
                let runner = &mut self.runners[at.runner];
                runner.ending_round = true;
                return runner.transfers_end_us.max(now_us);
            }
            Step::Recv { .. } | Step::RecvReduce { .. } | Step::Signal(_) | Step::Await(_) => 0.0,
        };
        let end_us = self.cores[at.rank].serve(now_us, work_us);
        let posted_us = &mut self.runners[at.runner].posted_us;
        posted_us.resize(posted_us.len().max(at.cursor.step + 1), 0.0);
        posted_us[at.cursor.step] = end_us;
        end_us
    }

    fn end_round(&mut self, runner: usize, now_us: f64) -> f64 {
        let runner = &mut self.runners[runner];
        runner.ending_round = false;
        self.cores[runner.rank].serve(now_us, std::mem::take(&mut runner.owed_us))
    }

    fn carry(&mut self, send: &At, receives: &[At], now_us: f64) {
        let bytes = send.step.transfer().expect("a message begins with a send").span.bytes as f64;
        let posted_us = self.runners[send.runner].posted_us[send.cursor.step];
        let start_us = now_us.max(posted_us);
        let mut written_us = None;
        for receive in receives {
            let near = self.share_node(send.rank, receive.rank);
            let Link { latency_us, overhead_us, us_per_byte } =
                if near { self.model.inside_node } else { self.model.between_nodes };
            let serve = |resource: &mut Resource| resource.serve(start_us, bytes * us_per_byte);
            let (sent_us, taken_us) = if near {
                let sent_us = *written_us.get_or_insert_with(|| serve(&mut self.cores[send.rank]));
                (sent_us, serve(&mut self.cores[receive.rank]))
            } else {
                let [from, to] = [send, receive].map(|at| self.layout.node_of(at.rank));
                (serve(&mut self.links[from].outwards), serve(&mut self.links[to].inwards))
            };
            let sender = &mut self.runners[send.runner];
            sender.transfers_end_us = sender.transfers_end_us.max(sent_us);

            let arrival_us = sent_us.max(taken_us) + (posted_us + latency_us - start_us).max(0.0);
            let receiver = &mut self.runners[receive.runner];
            receiver.transfers_end_us = receiver.transfers_end_us.max(arrival_us);
            receiver.owed_us += overhead_us;
            if matches!(receive.step, Step::RecvReduce { .. }) {
                receiver.owed_us += bytes * self.model.reduce_us_per_byte;
            }
        }
    }

    fn share_node(&self, a: Rank, b: Rank) -> bool {
        self.layout.node_of(a) == self.layout.node_of(b)
    }
}
