//! Holds each entry's stated cost against its schedules.

use std::collections::{HashMap, VecDeque};

use collsel_algorithms::catalog::{Entry, entries};
use collsel_algorithms::schedule::{Lane, Step};
use collsel_algorithms::{Case, Collective, Layout, Rank, Schedule, Shape};

use crate::algorithm;
use crate::formula::evaluate;

const BYTES: usize = 1 << 12;

#[test]
fn stated_costs_are_those_of_the_schedules() {
    let mut faults = Vec::new();
    for collective in Collective::ALL {
        for entry in &entries(collective)[1..] {
            for (nodes, count, segments) in [(4, 2, 1), (4, 4, 1), (4, 2, 8), (16, 4, 8)] {
                let shape = match entry.restrictions.one_node {
                    true => Shape { nodes: 1, ranks_per_node: nodes * 4 },
                    false => Shape { nodes, ranks_per_node: 4 },
                };
                faults.extend(compare(collective, entry, shape, count, segments));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn compare(collective: Collective, entry: &Entry, shape: Shape, k: usize, n: usize) -> Vec<String> {
    let layout = Layout::uniform(shape);
    let p = layout.size();
    let settings = entry.parameters.iter().filter_map(|parameter| match parameter.name {
        "segment" if parameter.help.contains("block") => Some(format!("segment={}", BYTES / n / p)),
        "segment" => Some(format!("segment={}", BYTES / n)),
        "radix" | "blocks" | "window" | "chains" | "leaders" => {
            Some(format!("{}={k}", parameter.name))
        }
        _ => None,
    });
    let name = format!("{}({})", entry.name, settings.collect::<Vec<_>>().join(","));
    let all = Case::even(collective, BYTES).schedules(&algorithm(collective, &name), &layout);

    let (nodes, c) = (shape.nodes, shape.ranks_per_node);
    let letters = [('p', p), ('N', nodes), ('c', c), ('m', BYTES), ('n', n), ('k', k), ('L', k)];
    let most_bytes = all.iter().map(bytes).max().unwrap();
    let mut faults = Vec::new();
    for (formula, actual) in [(entry.cost.rounds, rounds(&all)), (entry.cost.bytes, most_bytes)] {
        let (stated, actual) = (evaluate(formula.trim_start_matches('≤'), &letters), actual as f64);
        // A bound may be loose, but not so loose as to say nothing.
        let slack = if formula.starts_with('≤') { 2.0 } else { 1.0 };
        if !(actual..=actual * slack).contains(&stated) {
            faults.push(format!("{collective} {name} {shape}: {formula} = {stated}, not {actual}"));
        }
    }
    faults
}

/// The more of what a rank sends and what it receives.
fn bytes(schedule: &Schedule) -> usize {
    let (mut sent, mut received) = (0, 0);
    for (step, _) in schedule.strands.iter().flat_map(|strand| strand.unrolled()) {
        match step {
            Step::Send { data, .. } | Step::Multicast { data, .. } => sent += data.bytes,
            Step::Recv { into, .. } | Step::RecvReduce { into, .. } => received += into.bytes,
            _ => {}
        }
    }
    sent.max(received)
}

/// What carries a clock from one strand to another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Channel {
    Message(Rank, Rank, Lane),
    Event(Rank, usize),
}

/// A strand, with a clock that counts rounds.
struct Runner<'a> {
    rank: Rank,
    steps: VecDeque<&'a Step>,
    awaited: Vec<Channel>,
    clock: usize,
}

/// The longest chain of rounds: each ends one after the latest of its own start and its senders'.
pub fn rounds(schedules: &[Schedule]) -> usize {
    let mut runners = Vec::new();
    for (rank, schedule) in schedules.iter().enumerate() {
        for strand in &schedule.strands {
            let steps = strand.unrolled().map(|(step, _)| step).collect();
            runners.push(Runner { rank, steps, awaited: Vec::new(), clock: 0 });
        }
    }
    let mut channels = HashMap::new();
    let mut moved = true;
    while std::mem::take(&mut moved) {
        for runner in &mut runners {
            while runner.step(&mut channels) {
                moved = true;
            }
        }
    }
    assert!(runners.iter().all(|runner| runner.steps.is_empty()));
    runners.iter().map(|runner| runner.clock).max().unwrap()
}

impl Runner<'_> {
    /// Takes the next step, if it can.
    fn step(&mut self, channels: &mut HashMap<Channel, VecDeque<usize>>) -> bool {
        let Some(&step) = self.steps.front() else { return false };
        let me = self.rank;
        let mut post = |channel| channels.entry(channel).or_default().push_back(self.clock);
        match *step {
            Step::Send { to, lane, .. } => post(Channel::Message(me, to, lane)),
            Step::Multicast { ref to, lane, .. } => {
                to.iter().for_each(|&to| post(Channel::Message(me, to, lane)));
            }
            Step::Signal(event) => post(Channel::Event(me, event)),
            Step::Recv { from, lane, .. } | Step::RecvReduce { from, lane, .. } => {
                self.awaited.push(Channel::Message(from, me, lane));
            }
            Step::Await(event) if !self.take(channels, Channel::Event(me, event)) => return false,
            Step::Wait => {
                while let Some(&channel) = self.awaited.last() {
                    if !self.take(channels, channel) {
                        return false;
                    }
                    self.awaited.pop();
                }
                self.clock += 1;
            }
            _ => {}
        }
        self.steps.pop_front();
        true
    }

    fn take(&mut self, channels: &mut HashMap<Channel, VecDeque<usize>>, from: Channel) -> bool {
        let sent_at = channels.get_mut(&from).and_then(VecDeque::pop_front);
        self.clock = self.clock.max(sent_at.unwrap_or(0));
        sent_at.is_some()
    }
}
