//! From a call to a running plan: look it up, and run it on the stack or as a job.

use std::sync::Arc;

use super::Communicator;
use crate::Result;
use crate::call::Erased;
use crate::engine::Execution;
use crate::engine::{
    Backoff, CallJob, Engine, Frame, JobId, Method, Operands, Pause, Plan, Planned, Progress, Wires,
};
use crate::tag::{CALL_SLOTS, Tag};

/// How often a sprint looks for a message before the executor takes over: a few microseconds.
const LOOKS: usize = 4096;

impl Communicator {
    /// Runs a call to its end, unless it is foreign and the choice is `native`; says which. While
    /// nothing else is in flight, this allocates nothing for even blocks.
    ///
    /// # Safety
    /// The operands are as the call describes them, and stay so until this returns.
    #[inline(never)]
    pub(crate) unsafe fn run(&self, call: &Erased<'_>) -> Result<bool> {
        let runtime = &*self.runtime;
        let mut guard = runtime.lock.acquire()?;
        let is_alone = guard.is_idle() && runtime.polls.is_empty() && !runtime.traces;
        let Engine { cache, execution, resources, rules_passed_over, .. } = &mut *guard;
        let wires = &mut resources.wires;
        let known = cache.find(&call.key(self.edition.get()), None);
        let planned = match known.filter(|_| !call.description.collective.varies()) {
            Some(planned) => planned,
            None => self.look_up(call, cache, wires, rules_passed_over)?,
        };
        // SAFETY: the plan was made for a call like this one, which is done when this returns.
        let job = unsafe {
            match &planned.method {
                Method::Direct(plan) if is_alone => {
                    let frame = execution.frame(plan, &call.operands, self.next_tag());
                    let looks = if runtime.patience.spins() { LOOKS } else { 0 };
                    wires.activity += 1;
                    let rest = match &mut wires.shm {
                        Some(shm) => plan.sprint.run(&frame, shm, looks),
                        None => Some(0),
                    };
                    if rest
                        .is_none_or(|step| self.run_on_stack(plan, step, execution, &frame, wires))
                    {
                        return Ok(true);
                    }
                    let tag = frame.tag;
                    let job = self.job(planned.clone(), call.operands, tag);
                    let job = job.resume(std::mem::take(execution), frame);
                    guard.submit(Some(tag), Box::new(job))
                }
                Method::Native if call.is_foreign => return Ok(false),
                Method::Native if is_alone && !runtime.nonblocking => {
                    wires.network.native(&planned.problem, &call.operands, false);
                    return Ok(true);
                }
                _ => {
                    let planned = planned.clone();
                    self.submit(&mut guard, planned, call.operands)
                }
            }
        };
        drop(guard);
        runtime.wait(|engine| engine.is_done(job));
        Ok(true)
    }

    /// Hands a call to the engine.
    ///
    /// # Safety
    /// `planned` was made for the call of `operands`, which stay valid until the job is done.
    #[inline(never)]
    pub(crate) unsafe fn submit(
        &self,
        engine: &mut Engine,
        planned: Arc<Planned>,
        operands: Operands,
    ) -> JobId {
        let tag = (!matches!(planned.method, Method::Native)).then(|| self.next_tag());
        // SAFETY: the same contract.
        engine.submit(tag, Box::new(unsafe { self.job(planned, operands, tag.unwrap_or(Tag(0))) }))
    }

    /// Runs `plan` from `step`, and says whether it ended. With threads it gives up when it has to
    /// wait for long, since that may be for something that another thread has to do.
    ///
    /// # Safety
    /// As for [`Execution::step`].
    #[inline(never)]
    unsafe fn run_on_stack(
        &self,
        plan: &Plan,
        step: usize,
        execution: &mut Execution,
        frame: &Frame,
        wires: &mut Wires,
    ) -> bool {
        let (runtime, mut backoff) = (&*self.runtime, Backoff::default());
        execution.rewind(plan, step);
        loop {
            // SAFETY: the same contract.
            let moved = match unsafe { execution.step(plan, frame, wires) } {
                Progress::Done => return true,
                progress => wires.end_sweep() | (progress == Progress::Moved),
            };
            match backoff.next(moved, &runtime.patience, wires, runtime.threads) {
                Pause::Yield | Pause::Sleep(_) if runtime.threads => return false,
                pause => pause.take(),
            }
        }
    }

    /// # Safety
    /// As for [`Self::submit`].
    unsafe fn job(&self, planned: Arc<Planned>, operands: Operands, tag: Tag) -> CallJob {
        // SAFETY: the same contract.
        unsafe {
            CallJob::new(planned, operands, self.group.clone(), tag, self.runtime.nonblocking)
        }
    }

    #[inline]
    fn next_tag(&self) -> Tag {
        let slot = self.slot.get();
        self.slot.set(if slot + 1 == CALL_SLOTS { 0 } else { slot + 1 });
        Tag::call(self.context, slot)
    }
}
