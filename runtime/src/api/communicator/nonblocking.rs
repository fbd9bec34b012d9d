//! Calls that return before they are done.

use std::ops::ControlFlow;
use std::sync::Arc;

use collsel_algorithms::Form;

use super::Communicator;
use crate::api::request::Held;
use crate::call::{Buffers, Call};
use crate::op::Operation;
use crate::operation::Runtime;
use crate::progress::JobId;
use crate::{Element, Error, Input, Output, Persistent, Poller, Request, Result, Scope};

/// Nonblocking and persistent collectives. All need [`Options::nonblocking`](crate::Options::nonblocking).
///
/// Calls move on while this rank tests or waits for anything, on this communicator or on one that
/// shares its origin; they do not move while it computes or is inside MPI.
impl Communicator {
    /// Starts a [`call`](crate::call) that owns its buffers. To lend them, use a [`Scope`].
    pub fn start<T, I, O, R>(
        &self,
        call: Call<T, I, O, R>,
    ) -> Result<Request<'static, Buffers<I, O>>>
    where
        T: Element,
        I: Input<T> + 'static,
        O: Output<T> + 'static,
        R: Operation<T> + Send + 'static,
    {
        // SAFETY: a call that borrows nothing stays valid even if its request is leaked.
        unsafe { self.start_borrowing(call) }
    }

    /// Plans a [`call`](crate::call) that owns its buffers, to be started any number of times.
    pub fn persistent<T, I, O, R>(
        &self,
        call: Call<T, I, O, R>,
    ) -> Result<Persistent<'_, T, I, O, R>>
    where
        T: Element,
        I: Input<T> + 'static,
        O: Output<T> + 'static,
        R: Operation<T> + Send + 'static,
    {
        Persistent::new(self, call, None)
    }

    /// Runs `body`, whose calls may borrow their buffers, and then waits for all of them.
    ///
    /// ```
    /// use collsel::{call, op::Sum};
    ///
    /// collsel::testing::run("4", |comm| {
    ///     let (residual, mut norm, mut step) = (2.0, 0.0, comm.rank());
    ///     comm.scope(|scope| {
    ///         let _norm = scope.start(comm, call::allreduce(&residual, &mut norm, Sum))?;
    ///         let _step = scope.start(comm, call::bcast(&mut step, 3))?;
    ///         collsel::Result::<()>::Ok(())
    ///     })
    ///     .unwrap();
    ///     assert_eq!((norm, step), (8.0, 3));
    /// });
    /// ```
    pub fn scope<'env, R>(
        &self,
        body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
    ) -> R {
        Scope::run(body)
    }

    /// Has `function` called whenever this rank waits or tests, until it breaks or the [`Poller`]
    /// is dropped.
    ///
    /// It runs outside the engine, so it may start collectives or make blocking calls, on a
    /// communicator of its own. Everything in flight moves on during such a call, but no poll
    /// function runs.
    pub fn poll_with(
        &self,
        function: impl FnMut() -> ControlFlow<()> + Send + 'static,
    ) -> Result<Poller> {
        self.require_nonblocking("a poll function")?;
        Ok(self.runtime().driver.polls.register(function))
    }

    /// # Safety
    /// What the call borrows outlives its job, even if the request is leaked.
    pub(crate) unsafe fn start_borrowing<'a, T, I, O, R>(
        &self,
        call: Call<T, I, O, R>,
    ) -> Result<Request<'a, Buffers<I, O>>>
    where
        T: Element,
        I: Input<T> + 'a,
        O: Output<T> + 'a,
        R: Operation<T> + Send + 'a,
    {
        self.require_nonblocking("a nonblocking call")?;
        let mut call = Held::new(call);
        let erased = call.get().erase(&self.endpoint.group);
        let prepared = self.endpoint.prepare(&erased)?;
        // SAFETY: the request leaves the call alone until the job is done.
        let (job, _) = unsafe { self.endpoint.post(prepared, erased.operands, Form::Nonblocking)? };
        Ok(self.request(job, move || call.into_inner().buffers))
    }

    pub(super) fn request<'a, R>(
        &self,
        job: JobId,
        finish: impl FnOnce() -> R + Send + 'a,
    ) -> Request<'a, R> {
        Request::new(self.runtime().clone(), job, finish)
    }

    pub(crate) fn require_nonblocking(&self, what: &'static str) -> Result<()> {
        if self.runtime().nonblocking {
            Ok(())
        } else {
            Err(Error::Undeclared { what, option: "nonblocking" })
        }
    }

    #[inline]
    pub(crate) fn runtime(&self) -> &Arc<Runtime> {
        &self.endpoint.runtime
    }
}
