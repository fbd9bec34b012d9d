//! collsel and the library take turns at stretches of a communicator's calls.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use collsel_algorithms::{Collective, Operation, Situation};
use collsel_records::{Side, Tally};
use collsel_system::locked;

use super::stopwatch::{Span, Stopwatch};
use super::{Endpoint, Steering};
use crate::Result;

/// A stretch is this part of the calls so far, within these bounds. So short runs have many pairs of
/// stretches, and long ones seldom confer.
const STRETCHES: u64 = 32;
const STRETCH_CALLS: [u64; 2] = [4, 1024];

/// Where one communicator stands.
pub(super) struct Alternation {
    tally: Arc<Mutex<Tally>>,
    stopwatch: Stopwatch,
    /// Each call of this pair of stretches, with its size and its side, unless it could not take that.
    calls: Vec<(Collective, usize, Option<Side>)>,
    all_calls: u64,
    stretch_calls: usize,
    /// Decides which side goes first, so that no rhythm of the program's can favour one.
    random: fastrand::Rng,
    /// What the tally needs to know of the communicator, on its rank 0.
    shape: Option<collsel_algorithms::Shape>,
}

impl Alternation {
    pub fn new(tally: Arc<Mutex<Tally>>) -> Self {
        let (stopwatch, calls, random) =
            (Stopwatch::default(), Vec::new(), fastrand::Rng::with_seed(1));
        Self {
            tally,
            stopwatch,
            calls,
            all_calls: 0,
            stretch_calls: STRETCH_CALLS[0] as usize,
            random,
            shape: None,
        }
    }

    /// Counts a call, which `was_native` or not.
    pub fn count(
        &mut self,
        endpoint: &Endpoint,
        steering: &Steering,
        (collective, bytes): (Collective, usize),
        span: Span,
        was_native: bool,
    ) -> Result<()> {
        // A reduction that has to be reproducible is never the library's.
        let side = if steering.is_native.get() {
            was_native.then_some(Side::Native)
        } else {
            Some(Side::Tuned)
        };
        self.calls.push((collective, bytes, side));
        self.stopwatch.spans.push(span);
        self.all_calls += 1;
        if self.all_calls == 1 {
            self.shape = (endpoint.group.rank == 0).then(|| endpoint.group.layout.shape());
        }
        let is_native = match self.calls.len() {
            calls if calls == self.stretch_calls => !steering.is_native.get(),
            calls if calls == 2 * self.stretch_calls => {
                super::without_traps(|| self.settle(endpoint))?;
                self.stretch_calls =
                    (self.all_calls / STRETCHES).clamp(STRETCH_CALLS[0], STRETCH_CALLS[1]) as usize;
                self.random.bool()
            }
            _ => return Ok(()),
        };
        steering.is_native.set(is_native);
        endpoint.rekey();
        Ok(())
    }

    /// Collective: adds a pair of stretches to the tally.
    fn settle(&mut self, endpoint: &Endpoint) -> Result<()> {
        let own_ns = self.own_ns();
        // Hosts have no common clock before their first meeting.
        let has_clock = endpoint.experiment().one_host || self.all_calls > self.calls.len() as u64;
        let (spans, tally) = (self.stopwatch.read(endpoint)?, &mut *locked(&self.tally));
        tally.inside += duration(own_ns);
        tally.pairs += 1;
        let thread = rustix::thread::gettid();
        tally.has_threads |= *endpoint.experiment().first_thread.get_or_init(|| thread) != thread;
        // To wait for a rank that is still in the call before is part of that call's time.
        let mut busy_until_ns = i64::MIN;
        for ((collective, bytes, side), [own, all]) in self.calls.drain(..).zip(spans) {
            if has_clock {
                tally.timed += duration(own.ns());
                let idle_from_ns =
                    own.entry_ns.max(std::mem::replace(&mut busy_until_ns, all.exit_ns));
                tally.waited += duration(all.entry_ns.min(own.exit_ns) - idle_from_ns);
            }
            let Some(shape) = self.shape else { continue };
            let timed = side.filter(|_| has_clock).map(|side| (side, duration(all.ns())));
            let row = tally.count(collective, shape, bytes, timed);
            if row.algorithm.is_empty() {
                let (layout, reproducible) =
                    (&endpoint.group.layout, endpoint.parameters().reproducible);
                let operation = Operation { commutative: true, exact: !collective.reduces() };
                let situation = Situation { layout, operation, reproducible, native: true };
                let choice = endpoint.rules.borrow().table.choose(collective, bytes, &situation);
                row.algorithm =
                    choice.map_or_else(|_| "native".into(), |it| it.algorithm.to_string());
                row.ranks = layout.size();
            }
        }
        Ok(())
    }

    fn own_ns(&self) -> i64 {
        self.stopwatch.spans.iter().map(|span| span.ns()).sum()
    }
}

/// The ranks need not be together now, so the last calls are counted and not compared.
impl Drop for Alternation {
    fn drop(&mut self) {
        let tally = &mut *locked(&self.tally);
        tally.inside += duration(self.own_ns());
        for (&(collective, bytes, _), shape) in
            self.calls.iter().filter_map(|call| Some((call, self.shape?)))
        {
            tally.count(collective, shape, bytes, None);
        }
    }
}

fn duration(ns: i64) -> Duration {
    Duration::from_nanos(ns.max(0) as u64)
}
