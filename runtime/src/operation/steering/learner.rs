//! Rank 0's part in learning: what is worth exploring, what that may cost, and keeping the results.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use collsel_algorithms::{Operation, Shape, Situation};
use collsel_profiles::{Device, Layer, Measured, Stack};
use collsel_records::Logbook;
use collsel_search::{
    Candidate, Cell, Habit, Observation, OwnSpace, Samples, Search, Stage, Task, TimedCandidate,
    Visit,
};
use collsel_system::{locked, say};

use super::learn::Order;
use super::{Class, Endpoint};
use crate::operation::scribe::Scribe;

/// The share of a class's time that exploring may cost, in a run of at least this length. A visit may
/// overdraw it, so it is less than the 2% that is promised.
const EXPLORING_SHARE: f64 = 0.015;
const HORIZON: Duration = Duration::from_secs(60);

/// A class is left alone until it has taken this share of the run, and this long.
const LEAST_SHARE: f64 = 0.001;
const LEAST_NS: f64 = 1e6;

/// A candidate is dropped if its first call takes this many times as long as the leader's, and longer
/// than planning could explain. Shorter calls are not worth a conference each.
const FAR_BEHIND: f64 = 3.0;
const PLANNING_NS: f64 = 1e5;

/// What the job runs on.
pub struct Facts {
    pub device: Device,
    pub binding: String,
    pub oversubscribed: bool,
    pub one_host: bool,
    pub shared_memory: bool,
    pub single_copy: bool,
    pub one_sided: bool,
}

/// This process's searches, for the communicators whose rank 0 it is.
pub(super) struct Learner {
    facts: Facts,
    state: Arc<Mutex<State>>,
    logbook: Arc<Mutex<Logbook>>,
    /// It starts with the first thing to write.
    scribe: Mutex<Option<Scribe>>,
}

#[derive(Default)]
struct State {
    /// By layout, and by whether the library can be called.
    searches: BTreeMap<(Shape, bool), Search>,
    /// The folder's visits, once they have been read.
    earlier: Option<Vec<(Shape, Observation)>>,
    /// The visits that are not in the folder yet.
    pending: Vec<(Shape, Stage, Visit, Samples)>,
}

/// What rank 0 knows of one class on one communicator.
#[derive(Default)]
pub(super) struct Account {
    pub calls: u64,
    /// What exploring has cost.
    pub spent_ns: i64,
    /// The visit that is under way, unless the order is only a look.
    visit: Option<(Stage, Visit)>,
}

impl Learner {
    /// The job's first rank leaves a profile even if there is nothing to learn.
    pub fn start(folder: &Path, stack: &Stack, facts: Facts, is_first: bool) -> Self {
        let Facts { device, binding, oversubscribed, .. } = &facts;
        let measured = Measured {
            binding: Some(binding.clone()),
            oversubscribed: *oversubscribed,
            ..Measured::default()
        };
        let logbook = Arc::new(Mutex::new(Logbook::new(folder, device, measured, stack)));
        let learner = Self { facts, state: Arc::default(), logbook, scribe: Mutex::default() };
        is_first.then(|| super::without_traps(|| learner.keep_writing()));
        learner
    }

    /// Writes what is left.
    pub fn finish(&self) {
        super::without_traps(|| drop(locked(&self.scribe).take()));
    }

    /// Takes the spans of the last order's turns, and gives the next order for the calls of `class`.
    pub fn decide(
        &self,
        endpoint: &Endpoint,
        class: Class,
        account: &mut Account,
        turns: &[Vec<i64>],
    ) -> Order {
        let (cell, shape) = (
            Cell { collective: class.collective, bytes: class.bytes },
            endpoint.group.layout.shape(),
        );
        let call_ns = |turn: &[i64]| {
            turn.iter().skip(usize::from(turn.len() > 1)).min().map_or(0.0, |&it| it as f64)
        };
        let visit = account.visit.take();
        let leader_turn = visit.as_ref().and_then(|it| it.1.turns().position(|index| index == 0));
        let (leader_ns, calls) = (call_ns(&turns[leader_turn.unwrap_or(0)]), account.calls as f64);
        let run_ns = endpoint.experiment().started.elapsed().as_nanos() as f64;
        let state = &mut *locked(&self.state);
        let key = (shape, endpoint.runtime.has_abi || endpoint.may_call_the_library());
        let is_known = state.searches.get(&key).is_some_and(|it| it.leader(cell).is_some());
        if is_forced(endpoint, cell)
            || !(is_known || calls * leader_ns >= LEAST_NS.max(LEAST_SHARE * run_ns))
        {
            return Order::look(None, account.calls);
        }

        let earlier = state.earlier.get_or_insert_with(|| locked(&self.logbook).earlier());
        let search =
            state.searches.entry(key).or_insert_with(|| self.search(endpoint, key, earlier));
        let mut fastest_ns = leader_ns;
        if let Some((stage, visit)) = visit {
            let mut samples = Samples::of(&visit);
            for (index, turn) in visit.turns().zip(turns) {
                let timed = turn.iter().skip(visit.warm_up_calls.min(turn.len() - 1));
                samples.add_block(index, timed.map(|&ns| ns as f64 / 1e3), Duration::ZERO);
                account.spent_ns +=
                    ((call_ns(turn) - leader_ns).max(0.0) * turn.len() as f64) as i64;
                fastest_ns = fastest_ns.min(call_ns(turn));
            }
            search.tell_in_program(stage, &visit, &samples);
            state.pending.push((shape, stage, visit, samples));
            self.keep_writing();
        }

        // Exploring goes on once the calls so far, or those of a minute, have paid for it.
        let paying_calls = account.spent_ns as f64 / (EXPLORING_SHARE * fastest_ns);
        let expected_calls = calls * (HORIZON.as_nanos() as f64 / run_ns).max(1.0);
        let allowance =
            Duration::from_nanos((EXPLORING_SHARE * fastest_ns * expected_calls) as u64);
        let name = |it: &Candidate| search_name(endpoint, cell, it);
        let Some((stage, visit, is_settled)) = search.ask_in_program(cell, allowance) else {
            return Order::look(search.leader(cell).and_then(name), account.calls);
        };
        let owed_calls =
            if paying_calls > expected_calls { (paying_calls - calls) as u64 } else { 0 };
        let spell = |index: usize| match &visit.candidates[index] {
            TimedCandidate::Forced(algorithm) => name(&algorithm.clone().into()),
            _ => name(&Candidate::native(cell.collective)),
        };
        let order = Order {
            standing: search.leader(cell).and_then(name),
            quiet_calls: owed_calls.max(if is_settled { account.calls } else { 1 }),
            turns: visit.turns().map(spell).collect(),
            block_calls: visit.warm_up_calls + visit.timed_calls,
            cutoff_ns: (fastest_ns > PLANNING_NS / 10.0)
                .then_some((FAR_BEHIND * fastest_ns + PLANNING_NS) as i64),
        };
        account.visit = Some((stage, visit));
        order
    }

    fn search(
        &self,
        endpoint: &Endpoint,
        (shape, has_native): (Shape, bool),
        earlier: &[(Shape, Observation)],
    ) -> Search {
        let mut space = OwnSpace::new(
            endpoint.group.layout.clone(),
            endpoint.parameters().clone(),
            self.facts.device.class,
        );
        space.shared_memory = self.facts.shared_memory && shape.ranks_per_node > 1;
        space.one_sided = self.facts.one_sided;
        (space.single_copy, space.has_native, space.habits) =
            (self.facts.single_copy, has_native, vec![Habit::Program]);
        space.incumbents = Some((Default::default(), endpoint.runtime.stack.table(shape)));
        let earlier =
            Vec::from_iter(earlier.iter().filter(|it| it.0 == shape).map(|it| it.1.clone()));
        let goals = earlier.iter().map(|visit| (visit.cell, Default::default())).collect();
        Search::new(Box::new(space), Task { goals, earlier, ..Task::default() })
    }

    /// Has a thread add the visits to the folder as they come, so that a job that is killed keeps them.
    fn keep_writing(&self) {
        let (state, logbook, mut is_due, mut has_warned) =
            (self.state.clone(), self.logbook.clone(), true, false);
        let write = move |has_ended| {
            let (visits, findings) = {
                let State { searches, pending, .. } = &mut *locked(&state);
                if pending.is_empty() && !is_due {
                    return;
                }
                let mut findings = BTreeMap::<_, Vec<_>>::new();
                searches.iter().for_each(|(key, search)| {
                    findings.entry(key.0).or_default().extend(search.findings())
                });
                (std::mem::take(pending), findings)
            };
            let outcome = locked(&logbook).write(visits, &findings, has_ended);
            is_due = !matches!(outcome, Ok(true));
            if let (Err(error), false) = (outcome, has_warned) {
                say(format_args!("warning: --learn: {error}"));
                has_warned = true;
            }
        };
        locked(&self.scribe).get_or_insert_with(|| Scribe::start("collsel-learn", write));
    }
}

/// The name for an order: none for what the rules choose anyway, so that they go on choosing by size.
fn search_name(endpoint: &Endpoint, cell: Cell, candidate: &Candidate) -> Option<String> {
    let is_the_rules = |bytes| {
        rules_choice(endpoint, Cell { bytes, ..cell })
            .is_some_and(|it| Some(&it.algorithm) == candidate.own())
    };
    let ends = [cell.bytes, cell.bytes.saturating_mul(2).saturating_sub(1)];
    (cell.collective.has_private_counts() || !ends.into_iter().all(is_the_rules))
        .then(|| candidate.to_string())
}

fn is_forced(endpoint: &Endpoint, cell: Cell) -> bool {
    rules_choice(endpoint, cell).is_none_or(|choice| choice.source.layer() <= Layer::Environment)
}

fn rules_choice(
    endpoint: &Endpoint,
    Cell { collective, bytes }: Cell,
) -> Option<collsel_profiles::Choice> {
    let (layout, reproducible) = (&endpoint.group.layout, endpoint.parameters().reproducible);
    let operation = Operation { commutative: true, exact: !collective.reduces() };
    let native = endpoint.runtime.has_abi || endpoint.may_call_the_library();
    endpoint
        .rules
        .borrow()
        .table
        .choose(collective, bytes, &Situation { layout, operation, reproducible, native })
        .ok()
}
