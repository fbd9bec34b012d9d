//! From a call to a running plan: on the stack if nothing else is in flight, or else as a job.
//!
//! A small call has tens of nanoseconds to spend. So a call that was planned before goes straight to
//! its sprint, and all that it does not need is in functions of their own.

use std::sync::Arc;

use super::Communicator;
use crate::Result;
use crate::call::Erased;
use crate::engine::{
    Backoff, Cache, CallJob, Engine, Frame, JobId, Key, Method, Operands, Pause, Planned, Progress,
    Slot,
};
use crate::runtime::Guard;
use crate::tag::{CALL_SLOTS, Tag};

/// How often a sprint looks for a message before the executor takes over: a few microseconds.
const LOOKS: usize = 4096;

impl Communicator {
    /// Runs a call to its end. While nothing else is in flight, one that was planned before
    /// allocates nothing, unless its algorithm has to exchange counts.
    ///
    /// # Safety
    /// The operands are as the call describes them, and stay so until this returns.
    #[inline(always)]
    pub(super) unsafe fn run(&self, call: Erased<'_>) -> Result<()> {
        let Key { words, blocks } = call.key(self.edition.get());
        // SAFETY: the same contract.
        unsafe {
            if blocks.is_none() && self.rerun_even(&words, &{ call.operands }) {
                return Ok(());
            }
            self.plan_and_run(&{ call }).map(drop)
        }
    }

    /// Runs a call to its end and says where its plan is, unless it is foreign and the choice is
    /// `native`.
    ///
    /// # Safety
    /// As for [`Self::run`].
    #[inline(never)]
    pub(crate) unsafe fn plan_and_run(&self, call: &Erased<'_>) -> Result<Option<Slot>> {
        let mut engine = self.runtime.lock.acquire()?;
        let slot = self.look_up(call, &mut engine)?;
        if call.is_foreign && engine.cache[slot].is_native() {
            return Ok(None);
        }
        // SAFETY: the plan was made for a call like this one.
        Ok(unsafe { self.execute(engine, slot, &call.operands) }.then_some(slot))
    }

    /// Runs the plan in `slot` to its end, if it is still there; says whether it was.
    ///
    /// # Safety
    /// The plan was made for a call like that of `operands`, which stay valid until this returns.
    #[inline(never)]
    pub(crate) unsafe fn rerun(&self, slot: Slot, operands: &Operands) -> bool {
        // SAFETY: the same contract.
        unsafe { self.rerun_found(|_| Some(slot), operands) }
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
        let tag = (!planned.is_native()).then(|| self.next_tag());
        // SAFETY: the same contract.
        engine.submit(tag, Box::new(unsafe { self.job(planned, operands, tag.unwrap_or(Tag(0))) }))
    }
}

/// The safety of these is that of [`Communicator::rerun`].
impl Communicator {
    /// [`Self::rerun`] for the key of a call with even blocks.
    #[inline(never)]
    unsafe fn rerun_even(&self, words: &[u64; 5], operands: &Operands) -> bool {
        let key = Key { words: *words, blocks: None };
        // SAFETY: see above.
        unsafe { self.rerun_found(|cache| cache.find(&key), operands) }
    }

    /// An error is left for [`Self::plan_and_run`] to report.
    #[inline(always)]
    unsafe fn rerun_found(
        &self,
        find: impl FnOnce(&Cache) -> Option<Slot>,
        operands: &Operands,
    ) -> bool {
        let Ok(engine) = self.runtime.lock.acquire() else { return false };
        let Some(slot) = find(&engine.cache) else { return false };
        // SAFETY: see above.
        unsafe { self.execute(engine, slot, operands) }
    }

    #[inline(always)]
    unsafe fn execute(&self, mut engine: Guard<'_>, slot: Slot, operands: &Operands) -> bool {
        let is_alone = self.is_alone(&engine);
        let Engine { cache, execution, resources, .. } = &mut *engine;
        let Some(planned) = cache.get(slot) else { return false };
        // SAFETY: see above.
        unsafe {
            let (Method::Direct(plan), true) = (&planned.method, is_alone) else {
                self.execute_in_full(engine, slot, operands);
                return true;
            };
            let frame = execution.frame(plan, operands, self.next_tag());
            let looks = if self.runtime.patience.spins() { LOOKS } else { 0 };
            resources.wires.count_call();
            let rest = match &mut resources.wires.shm {
                Some(shm) => plan.sprint.run(&frame, shm, looks),
                None => Some(0),
            };
            if let Some(step) = rest {
                self.finish(engine, slot, operands, &frame, step);
            }
        }
        true
    }

    /// Runs a call that cannot start with a sprint.
    #[inline(never)]
    unsafe fn execute_in_full(&self, mut engine: Guard<'_>, slot: Slot, operands: &Operands) {
        let may_block = self.is_alone(&engine) && !self.runtime.nonblocking;
        let Engine { cache, resources, .. } = &mut *engine;
        let planned = &cache[slot];
        if planned.is_native() && may_block {
            // SAFETY: see above.
            unsafe { resources.wires.network.native(&planned.problem, operands, false) };
            return;
        }
        let planned = planned.clone();
        // SAFETY: see above; the job is done when this returns.
        let job = unsafe { self.submit(&mut engine, planned, *operands) };
        drop(engine);
        self.runtime.wait(|engine| engine.is_done(job));
    }

    /// Runs a plan from the `step` that its sprint has reached. With threads it becomes a job when
    /// it has to wait for long, since that may be for something that another thread has to do.
    #[inline(never)]
    unsafe fn finish(
        &self,
        mut engine: Guard<'_>,
        slot: Slot,
        operands: &Operands,
        frame: &Frame,
        step: usize,
    ) {
        let (runtime, mut backoff) = (&*self.runtime, Backoff::default());
        let Engine { cache, execution, resources, .. } = &mut *engine;
        let (planned, wires) = (&cache[slot], &mut resources.wires);
        let Method::Direct(plan) = &planned.method else { unreachable!("a sprint has a plan") };
        execution.rewind(plan, step);
        loop {
            // SAFETY: see above; the frame was made for this plan.
            let moved = match unsafe { execution.step(plan, frame, wires) } {
                Progress::Done => return,
                progress => wires.end_sweep() | (progress == Progress::Moved),
            };
            match backoff.next(moved, &runtime.patience, wires, runtime.threads) {
                Pause::Yield | Pause::Sleep(_) if runtime.threads => break,
                pause => pause.take(),
            }
        }
        // SAFETY: see above; the job is done when this returns.
        let job = unsafe { self.job(planned.clone(), *operands, frame.tag) };
        let job = job.resume(std::mem::take(execution), frame.clone());
        let job = engine.submit(Some(frame.tag), Box::new(job));
        drop(engine);
        runtime.wait(|engine| engine.is_done(job));
    }

    unsafe fn job(&self, planned: Arc<Planned>, operands: Operands, tag: Tag) -> CallJob {
        // SAFETY: see above.
        unsafe {
            CallJob::new(planned, operands, self.group.clone(), tag, self.runtime.nonblocking)
        }
    }

    /// Whether a call may keep the engine to itself.
    #[inline(always)]
    fn is_alone(&self, engine: &Engine) -> bool {
        engine.is_idle() && self.runtime.polls.is_empty() && !self.runtime.traces
    }

    #[inline]
    fn next_tag(&self) -> Tag {
        let slot = self.slot.get();
        self.slot.set(if slot + 1 == CALL_SLOTS { 0 } else { slot + 1 });
        Tag::call(self.context, slot)
    }
}
