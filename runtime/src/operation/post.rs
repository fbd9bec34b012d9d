//! From an operation to a running plan: on the stack if nothing else is in flight, or else as a job.
//!
//! A small call has tens of nanoseconds to spend. So one that was prepared before goes straight to
//! its plan's first instructions, and all that it does not need is in functions of their own. Those
//! get copies, which lets the originals stay in registers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use collsel_algorithms::{Algorithm, Collective, Form};

use super::cache::Cache;
use super::job::CallJob;
use super::prepared::Method;
use super::{Endpoint, Prepared};
use crate::Result;
use crate::executor::Operands;
use crate::progress::{Engine, Guard, JobId};
use crate::transport::{Progress, Tag};

impl Endpoint {
    /// Hands an operation to the engine, and says too whether it is done already.
    ///
    /// # Safety
    /// It was prepared for the call of `operands`, which stay valid until the job is done.
    pub unsafe fn post(
        &self,
        prepared: Arc<Prepared>,
        operands: Operands,
        form: Form,
    ) -> Result<(JobId, bool)> {
        let mut engine = self.runtime.driver.acquire()?;
        let calls =
            self.runtime.trace.as_ref().filter(|_| self.group.rank == 0).map(|it| it.calls());
        let observe = |job: CallJob| job.posted(form, calls);
        // SAFETY: the same contract.
        let job = unsafe { self.submit(&mut engine, prepared, operands, observe) };
        self.tag.set(self.tag.get().next());
        Ok((job, engine.is_done(job)))
    }

    /// Adds to the trace a call that its caller passed on to the MPI library.
    pub fn trace_native(&self, collective: Collective, form: Form, bytes: usize, time: Duration) {
        self.record((&Algorithm::native(collective), form), bytes, time);
    }

    fn record(&self, what: (&Algorithm, Form), bytes: usize, time: Duration) {
        if let Some(trace) = &self.runtime.trace {
            let (shape, ranks) = (self.group.layout.shape(), self.group.members.len());
            (what.1 == Form::Blocking)
                .then(|| trace.add_to_mean(what.0.collective(), shape, bytes, time / ranks as u32));
            (self.group.rank == 0).then(|| trace.calls().record(what, shape, bytes, time));
        }
    }
}

/// For all of these: `prepared` was made for a call like that of `operands`, which stay valid until
/// they return. It stays valid itself while the engine is held, so they clone it before they let go.
impl Endpoint {
    #[inline(never)]
    pub(super) unsafe fn execute_outlined(
        &self,
        guard: Guard<'_, Cache>,
        prepared: *const Arc<Prepared>,
        operands: &Operands,
    ) {
        // SAFETY: see above.
        unsafe { self.execute(guard, prepared, operands) }
    }

    #[inline(always)]
    pub(super) unsafe fn execute(
        &self,
        guard: Guard<'_, Cache>,
        prepared: *const Arc<Prepared>,
        operands: &Operands,
    ) {
        // SAFETY: see above.
        unsafe {
            self.last_bytes.set(Arc::as_ref(&*prepared).size_bytes);
            match self.runtime.trace {
                None => self.execute_unobserved(guard, prepared, operands),
                Some(_) => self.execute_observed(guard, (*prepared).clone(), &{ *operands }),
            }
        }
    }

    #[cold]
    unsafe fn execute_observed(
        &self,
        guard: Guard<'_, Cache>,
        prepared: Arc<Prepared>,
        operands: &Operands,
    ) {
        let started = Instant::now();
        // SAFETY: see above.
        unsafe { self.execute_unobserved(guard, &prepared, operands) };
        self.record((&prepared.algorithm, Form::Blocking), prepared.size_bytes, started.elapsed());
    }

    #[inline(always)]
    pub(super) unsafe fn execute_unobserved(
        &self,
        mut guard: Guard<'_, Cache>,
        prepared: *const Arc<Prepared>,
        operands: &Operands,
    ) {
        // SAFETY: see above.
        unsafe {
            let (Method::Direct(plan), true) =
                (&Arc::as_ref(&*prepared).method, self.is_alone(&guard))
            else {
                return self.execute_in_full(guard, (*prepared).clone(), &{ *operands });
            };
            let Engine { execution, resources, .. } = &mut *guard;
            let frame = execution.frame(plan, operands, self.tag.get());
            let looks = self.runtime.driver.policy.looks;
            resources.transports.count_call();
            match plan.run_straight(&frame, &mut resources.transports, looks) {
                Some(step) => self.finish(guard, prepared, &{ *operands }, frame.tag, step),
                None => guard.release(),
            }
        }
    }

    /// Runs a call that has no plan of its own, or not the engine to itself.
    #[inline(never)]
    unsafe fn execute_in_full(
        &self,
        mut guard: Guard<'_, Cache>,
        prepared: Arc<Prepared>,
        operands: &Operands,
    ) {
        if matches!(prepared.method, Method::Nothing) {
            return guard.resources.transports.count_call();
        }
        // SAFETY: see above; the job is done when this returns.
        unsafe {
            if matches!(prepared.method, Method::Native(None))
                && self.is_alone(&guard)
                && !self.runtime.nonblocking
            {
                let transports = &guard.resources.transports;
                prepared.start_native(&self.group, transports, operands, false).test();
                return;
            }
            let job = self.submit(&mut guard, prepared, *operands, |job| job);
            self.wait_for(guard, job);
        }
    }

    /// Runs a plan from the `step` that its first instructions have reached.
    #[inline(never)]
    unsafe fn finish(
        &self,
        mut guard: Guard<'_, Cache>,
        prepared: *const Arc<Prepared>,
        operands: &Operands,
        tag: Tag,
        step: usize,
    ) {
        // SAFETY: see above; the job is done when this returns.
        unsafe {
            let Method::Direct(plan) = &Arc::as_ref(&*prepared).method else {
                unreachable!("it has begun a plan")
            };
            let frame = &guard.execution.frame(plan, operands, tag);
            guard.execution.rewind(plan, step);
            let turn = |Engine { execution, resources, .. }: &mut Engine| match execution.step(
                plan,
                frame,
                &mut resources.transports,
            ) {
                Progress::Done => Progress::Done,
                _ if resources.transports.end_sweep() => Progress::Moved,
                progress => progress,
            };
            if !self.runtime.driver.wait_alone(&mut guard, turn) {
                let job = self.job((*prepared).clone(), *operands, frame.tag);
                let job = job.resume(std::mem::take(&mut guard.execution), *frame);
                let job = guard.submit(Some(frame.tag), Box::new(job));
                self.wait_for(guard, job);
            }
        }
    }

    unsafe fn submit(
        &self,
        engine: &mut Engine,
        prepared: Arc<Prepared>,
        operands: Operands,
        adjust: impl FnOnce(CallJob) -> CallJob,
    ) -> JobId {
        let sends = !matches!(prepared.method, Method::Native(None) | Method::Nothing);
        let tag = sends.then_some(self.tag.get());
        // SAFETY: see above.
        let mut job = Box::new(adjust(unsafe { self.job(prepared, operands, self.tag.get()) }));
        job.hand_over(&mut engine.resources.transports);
        engine.submit(tag, job)
    }

    unsafe fn job(&self, prepared: Arc<Prepared>, operands: Operands, tag: Tag) -> CallJob {
        // SAFETY: see above.
        unsafe {
            CallJob::new(prepared, operands, self.group.clone(), tag, self.runtime.nonblocking)
        }
    }

    fn wait_for(&self, guard: Guard<'_, Cache>, job: JobId) {
        drop(guard);
        self.runtime.driver.wait(|engine| engine.is_done(job));
    }

    /// Whether a call may keep the engine to itself.
    #[inline(always)]
    fn is_alone(&self, engine: &Engine) -> bool {
        engine.is_idle() && self.runtime.driver.polls.is_empty()
    }
}
