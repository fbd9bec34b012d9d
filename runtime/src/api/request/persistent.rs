//! A call that is planned once and run many times.

use std::sync::Arc;

use collsel_algorithms::Form;

use super::Held;
use super::scope::Jobs;
use crate::call::{Buffers, Call};
use crate::op::{NoOperation, Operation};
use crate::operation::Prepared;
use crate::progress::JobId;
use crate::{Communicator, Element, Input, Output, Result};

/// A call that keeps its plan and its buffers between runs. Dropping it waits for a run in flight.
///
/// ```
/// use collsel::{call, op::Sum};
///
/// collsel::testing::run("3", |comm| {
///     let mut total = comm.persistent(call::allreduce(0, 0, Sum)).unwrap();
///     for step in 0..5 {
///         total.wait().input = step;
///         total.start().unwrap();
///         assert_eq!(total.wait().output, 3 * step);
///     }
/// });
/// ```
pub struct Persistent<'a, T, I, O, R = NoOperation> {
    comm: &'a Communicator,
    call: Held<Call<T, I, O, R>>,
    prepared: Arc<Prepared>,
    job: Option<JobId>,
    /// The scope that lends the buffers, unless the call owns them.
    scope: Option<&'a Jobs>,
}

impl<'a, T: Element, I: Input<T>, O: Output<T>, R: Operation<T>> Persistent<'a, T, I, O, R> {
    /// Collective: starts a run, after waiting for the last one.
    pub fn start(&mut self) -> Result<()> {
        self.wait();
        let call = self.call.get().erase(&self.comm.endpoint.group);
        self.prepared = self.comm.endpoint.prepare_to_keep(&call, Some(&self.prepared))?;
        // SAFETY: the buffers are reached only by way of `wait`. If `self` is leaked, so are owned
        // buffers, and borrowed ones outlive their scope, which waits for the job.
        let (job, _) = unsafe {
            self.comm.endpoint.post(self.prepared.clone(), call.operands, Form::Persistent)?
        };
        self.job = Some(job);
        self.scope.inspect(|jobs| jobs.add(self.comm.runtime(), job));
        Ok(())
    }

    /// Like [`Request::test`](crate::Request::test). It is true before the first run.
    pub fn test(&self) -> bool {
        self.job.is_none_or(|job| self.comm.runtime().driver.test(|engine| engine.is_done(job)))
    }

    /// Waits for the run in flight, if there is one, and lends the buffers.
    pub fn wait(&mut self) -> &mut Buffers<I, O> {
        self.settle();
        &mut self.call.get().buffers
    }

    pub(crate) fn new(
        comm: &'a Communicator,
        call: Call<T, I, O, R>,
        scope: Option<&'a Jobs>,
    ) -> Result<Self> {
        comm.require_nonblocking("a persistent call")?;
        let mut call = Held::new(call);
        let prepared =
            comm.endpoint.prepare_to_keep(&call.get().erase(&comm.endpoint.group), None)?;
        Ok(Self { comm, call, prepared, job: None, scope })
    }
}

impl<T, I, O, R> Persistent<'_, T, I, O, R> {
    fn settle(&mut self) {
        if let Some(job) = self.job.take() {
            self.comm.runtime().driver.wait(|engine| engine.is_done(job));
        }
    }
}

impl<T, I, O, R> Drop for Persistent<'_, T, I, O, R> {
    fn drop(&mut self) {
        self.settle();
    }
}
