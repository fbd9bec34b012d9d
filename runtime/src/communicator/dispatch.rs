//! From a call to a running plan: choose, look up, and run on the stack or as a job.

use std::sync::Arc;

use collsel_algorithms::Situation;
use collsel_profiles::Choice;

use super::Communicator;
use crate::Result;
use crate::engine::{
    Arguments, Backoff, Cache, CallJob, Engine, JobId, Method, Planned, Progress, Wires,
};
use crate::tag::{CALL_SLOTS, Tag};

impl Communicator {
    /// Runs a call to its end, unless it is foreign and the choice is `native`; says which. While
    /// nothing else is in flight, this allocates nothing.
    ///
    /// # Safety
    /// The arguments are valid, and were checked for this communicator.
    pub(crate) unsafe fn run(&self, arguments: &Arguments) -> Result<bool> {
        let runtime = &*self.runtime;
        let mut guard = runtime.lock.acquire()?;
        if runtime.exclusive && guard.is_idle() && runtime.polls.is_empty() {
            let Engine { cache, execution, resources, rules_passed_over, .. } = &mut *guard;
            let wires = &mut resources.wires;
            match &self.look_up(arguments, cache, wires, rules_passed_over)?.method {
                Method::Direct(plan) => {
                    let mut frame = execution.begin(plan, arguments, self.next_tag());
                    frame.may_spin = runtime.patience.spins();
                    let mut backoff = Backoff::default();
                    wires.activity += 1;
                    loop {
                        // SAFETY: the plan was made for these arguments, which outlive the loop.
                        let moved = match unsafe { execution.step(plan, &frame, wires) } {
                            Progress::Done => return Ok(true),
                            progress => wires.end_sweep() | (progress == Progress::Moved),
                        };
                        backoff.next(moved, &runtime.patience, wires, false).take();
                    }
                }
                Method::Native if arguments.is_foreign => return Ok(false),
                Method::Native if !runtime.nonblocking => {
                    // SAFETY: `native` was chosen, so it fits, and it is done when it returns.
                    unsafe { wires.network.native(arguments, false) };
                    return Ok(true);
                }
                Method::Native | Method::Surveyed(_) => {}
            }
        }
        drop(guard);
        let planned = self.plan(arguments)?;
        if arguments.is_foreign && matches!(planned.method, Method::Native) {
            return Ok(false);
        }
        // SAFETY: the job is waited for.
        let job = unsafe { self.submit(arguments.clone(), planned)? };
        runtime.wait(|engine| engine.is_done(job));
        Ok(true)
    }

    /// Hands a call to the engine.
    ///
    /// # Safety
    /// `planned` serves the arguments, which stay valid until the job is done.
    pub(crate) unsafe fn submit(
        &self,
        arguments: Arguments,
        planned: Arc<Planned>,
    ) -> Result<JobId> {
        let mut engine = self.runtime.lock.acquire()?;
        let tag = (!matches!(planned.method, Method::Native)).then(|| self.next_tag());
        let (group, polled) = (self.group.clone(), self.runtime.nonblocking);
        // SAFETY: the same contract.
        let job = unsafe { CallJob::new(planned, arguments, group, tag.unwrap_or(Tag(0)), polled) };
        Ok(engine.submit(tag, Box::new(job)))
    }

    /// The plan for a call, from the cache if it is there.
    pub(crate) fn plan(&self, arguments: &Arguments) -> Result<Arc<Planned>> {
        let Engine { cache, resources, rules_passed_over, .. } =
            &mut *self.runtime.lock.acquire()?;
        self.look_up(arguments, cache, &resources.wires, rules_passed_over).cloned()
    }

    /// Whether `planned` is what [`Self::plan`] would give.
    pub(crate) fn is_planned(&self, planned: &Planned, arguments: &Arguments) -> bool {
        planned.serves(self.edition.get(), arguments)
    }

    /// Everything that this looks at is the same on every rank.
    pub(super) fn choose(&self, arguments: &Arguments, wires: &Wires) -> Result<Choice> {
        let problem = &arguments.problem;
        let situation = Situation {
            layout: &self.group.layout,
            operation: arguments.reduction.traits,
            reproducible: self.parameters.reproducible,
            native: arguments.is_foreign
                || self.is_original
                    && wires.network.has_native()
                    && (arguments.reduction.native.is_some() || !problem.collective.reduces())
                    && !arguments.has_private_places()
                    && arguments.largest_buffer_bytes(self.size()) <= wires.max_message_bytes,
        };
        Ok(self.table.borrow().choose(problem.collective, problem.bytes(), &situation)?)
    }

    #[inline]
    fn look_up<'a>(
        &self,
        arguments: &Arguments,
        cache: &'a mut Cache,
        wires: &Wires,
        rules_passed_over: &mut u64,
    ) -> Result<&'a Arc<Planned>> {
        let edition = self.edition.get();
        cache.get(edition, arguments, || {
            let choice = self.choose(arguments, wires)?;
            *rules_passed_over += choice.passed_over.len() as u64;
            Ok(Planned::new(edition, arguments, choice.algorithm, &self.group, wires))
        })
    }

    #[inline]
    fn next_tag(&self) -> Tag {
        let slot = self.slot.get();
        self.slot.set(if slot + 1 == CALL_SLOTS { 0 } else { slot + 1 });
        Tag::call(self.context, slot)
    }
}
