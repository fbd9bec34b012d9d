//! Experiments on a program's own calls: learning the best algorithms, or comparing with the library.
//!
//! Every rank counts a communicator's blocking calls alike. So all switch algorithms at the same call,
//! and at counts that all know they confer on the times that they have taken.

mod compare;
mod learn;
mod learner;
mod stopwatch;

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use collsel_algorithms::{Algorithm, Collective, Situation};
use collsel_profiles::{Device, Experiment as Request, Stack};
use collsel_records::{Logbook, Tally};
use collsel_system::{locked, say};
use rustc_hash::FxHashMap;

use super::Endpoint;
use super::runtime::new_id;
use super::trace::name::resolve;
use crate::Result;
use crate::transport::{Network, decode, encode};
use compare::Alternation;
use learn::Trial;
pub use learner::Facts;
use learner::Learner;
use stopwatch::{Span, now_ns};

/// [`Endpoint::last_bytes`] while a call has had no size.
pub(super) const NO_CALL: usize = usize::MAX;

/// What the communicators of one runtime share of an experiment.
pub struct Experiment {
    kind: Kind,
    /// Whether all ranks read one clock.
    one_host: bool,
    started: Instant,
    /// The first thread whose calls were compared.
    first_thread: OnceLock<rustix::thread::Pid>,
}

enum Kind {
    Learn(Learner),
    /// The file, and this rank's part of what goes into it.
    Compare(String, Arc<Mutex<Tally>>),
}

/// The calls of a collective whose sizes have the same highest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Class {
    collective: Collective,
    /// The least of those sizes, and at least one element's.
    bytes: usize,
}

/// One communicator's part in an experiment. All but the times is the same on every rank.
#[derive(Default)]
pub(super) struct Steering {
    /// What runs in the place of the rules' choice.
    choices: RefCell<FxHashMap<Class, Algorithm>>,
    /// What keys the plans, once there have been such choices.
    id: Cell<Option<u64>>,
    /// Whether every call goes to the library for now.
    is_native: Cell<bool>,
    /// A bit for each collective whose calls are timed now.
    timed: Cell<u32>,
    /// When the last plan was made.
    planned_ns: Cell<i64>,
    trials: RefCell<Vec<Trial>>,
    alternation: RefCell<Option<Alternation>>,
}

impl Experiment {
    /// The one that `stack` asks for, if any.
    pub fn new(stack: &Stack, facts: Facts, rank: usize) -> Option<Self> {
        let one_host = facts.one_host;
        let kind = match stack.experiment()? {
            Request::Learn(folder) => {
                Kind::Learn(Learner::start(folder.as_ref(), stack, facts, rank == 0))
            }
            Request::Compare(file) => Kind::Compare(file.clone(), Arc::default()),
        };
        Some(Self { kind, one_host, started: Instant::now(), first_thread: OnceLock::new() })
    }

    /// Finds out now, rather than when the job ends, whether its results can be written.
    pub fn check(request: &Request, device: &Device) -> Result<(), String> {
        match request {
            Request::Learn(folder) => {
                Logbook::check(folder.as_ref(), device).map_err(|error| format!("--learn: {error}"))
            }
            Request::Compare(file) => Tally::OUTPUT
                .check(&resolve(file))
                .map(drop)
                .map_err(|error| format!("--compare: {error}")),
        }
    }

    /// Collective: writes the results.
    pub fn finish(&self, network: &mut dyn Network) {
        let (file, tally) = match &self.kind {
            Kind::Learn(learner) => return learner.finish(),
            Kind::Compare(file, tally) => (file, tally),
        };
        let own = Tally { run: self.started.elapsed(), ..std::mem::take(&mut *locked(tally)) };
        let all =
            Vec::from_iter(network.gather(encode(&own)).iter().map(|bytes| decode::<Tally>(bytes)));
        if !all.is_empty() {
            without_traps(|| {
                let verdict = collsel_records::Verdict::of(all);
                let written = verdict
                    .save(&resolve(file))
                    .map_err(|error| format!("warning: --compare: {error}"));
                verdict
                    .lines()
                    .into_iter()
                    .map(|it| format!("compare: {it}"))
                    .chain(written.err())
                    .for_each(|it| say(format_args!("{it}")));
            });
        }
    }
}

impl Class {
    fn of(collective: Collective, bytes: usize) -> Self {
        let least = if collective == Collective::Barrier {
            0
        } else {
            1 << bytes.max(collsel_search::ELEMENT_BYTES).ilog2()
        };
        Self { collective, bytes: least }
    }
}

impl Steering {
    /// For a communicator of `experiment`.
    pub fn new(experiment: &Experiment) -> Box<Self> {
        let Kind::Compare(_, tally) = &experiment.kind else { return Box::default() };
        Box::new(Self {
            timed: u32::MAX.into(),
            alternation: Some(Alternation::new(tally.clone())).into(),
            ..Self::default()
        })
    }

    /// What is to run in the place of the rules' choice, if that fits. No cap binds the library.
    pub fn choice(
        &self,
        collective: Collective,
        bytes: usize,
        situation: &Situation,
        max_scratch_bytes: usize,
    ) -> Option<Algorithm> {
        let learnt = || self.choices.borrow().get(&Class::of(collective, bytes)).cloned();
        let algorithm =
            if self.is_native.get() { Algorithm::native(collective) } else { learnt()? };
        let most_bytes = Class::of(collective, bytes).bytes.saturating_mul(2);
        let fits = algorithm
            .fits(situation)
            .and_then(|()| algorithm.fits_scratch(situation.layout, most_bytes, max_scratch_bytes));
        fits.is_ok().then_some(algorithm)
    }

    /// What keys the plans, given the id of the rules. That one's successor is for the library's calls.
    pub fn id(&self, rules_id: u64) -> u64 {
        if self.is_native.get() { rules_id + 1 } else { self.id.get().unwrap_or(rules_id) }
    }

    /// For when a plan has been made.
    pub fn note_plan(&self) {
        self.planned_ns.set(now_ns());
    }

    /// For when the rules have changed.
    pub fn forget_plans(&self) {
        self.id.set(self.id.get().map(|_| new_id()));
    }
}

impl Endpoint {
    /// Whether blocking calls have to go through [`Self::steer`].
    #[inline(always)]
    pub fn is_steered(&self) -> bool {
        self.steering.is_some()
    }

    /// Has `call` make a blocking call, and counts it. If that goes to the library, it is to be made
    /// through the function that `call` gets.
    #[inline]
    pub fn steer(
        &self,
        collective: Collective,
        call: impl FnOnce(&dyn Fn(&mut dyn FnMut())) -> Result<()>,
    ) -> Result<()> {
        let steering = self.steering.as_deref().expect("it is steered");
        let is_timed = steering.timed.get() >> collective as u32 & 1 != 0;
        let (clock, native) = (|| if is_timed { now_ns() } else { 0 }, Cell::new(None));
        self.last_bytes.set(NO_CALL);
        let entry_ns = clock();
        // The library would not pay for the way to it without collsel.
        call(&|library| {
            let entry_ns = clock();
            library();
            native.set(Some(Span { entry_ns, exit_ns: clock() }));
        })?;
        let span = native.get().unwrap_or_else(|| Span { entry_ns, exit_ns: clock() });
        let bytes = self.last_bytes.get();
        // Some ranks may skip a call that is known to have no data.
        if bytes == NO_CALL
            || (bytes == 0 && collective != Collective::Barrier && !collective.has_private_counts())
        {
            return Ok(());
        }
        match &mut *steering.alternation.borrow_mut() {
            Some(alternation) => {
                alternation.count(self, steering, (collective, bytes), span, native.get().is_some())
            }
            None => {
                // Switching makes a program plan its calls again, which it would otherwise do once.
                let entry_ns = span.entry_ns.max(steering.planned_ns.get());
                learn::count(self, steering, (collective, bytes), Span { entry_ns, ..span })
            }
        }
    }

    /// Has `algorithm` run for `class` from now on, or else the rules' choice.
    fn switch(
        &self,
        steering: &Steering,
        class: Class,
        algorithm: Option<&Algorithm>,
    ) -> Result<()> {
        let before = match algorithm {
            Some(algorithm) => steering.choices.borrow_mut().insert(class, algorithm.clone()),
            None => steering.choices.borrow_mut().remove(&class),
        };
        if before.as_ref() != algorithm {
            steering.id.set(steering.id.get().or_else(|| Some(new_id())));
            self.rekey();
            let is_stale = |collective: Collective, bytes| {
                collective == class.collective
                    && (collective.varies() || Class::of(collective, bytes) == class)
            };
            self.runtime
                .driver
                .acquire()?
                .split()
                .1
                .forget(|it| is_stale(it.problem.collective, it.size_bytes));
        }
        Ok(())
    }

    fn experiment(&self) -> &Experiment {
        self.runtime.experiment.as_ref().expect("it is steered")
    }
}

/// Runs `work` with floating-point traps off, and on a stack that is deep enough for a search. A program
/// may have asked for traps, and statistics meet infinities.
fn without_traps<R>(work: impl FnOnce() -> R) -> R {
    unsafe extern "C" {
        fn feholdexcept(saved: *mut [u64; 16]) -> std::ffi::c_int;
        fn fesetenv(saved: *const [u64; 16]) -> std::ffi::c_int;
    }
    let mut saved = [0; 16];
    // SAFETY: no `fenv_t` is larger, and the second call only puts back what the first has saved.
    unsafe { feholdexcept(&mut saved) };
    let result = stacker::maybe_grow(256 << 10, 1 << 20, || std::hint::black_box(work)());
    // SAFETY: as above.
    unsafe { fesetenv(&saved) };
    result
}
