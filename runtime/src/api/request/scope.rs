//! Lends buffers to calls in flight.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::call::{Buffers, Call};
use crate::op::Operation;
use crate::operation::Runtime;
use crate::progress::JobId;
use crate::{Communicator, Element, Input, Output, Persistent, Request, Result};

/// Starts calls that borrow their buffers; see [`Communicator::scope`].
///
/// The scope waits for them however it ends, and whatever became of their requests.
pub struct Scope<'scope, 'env: 'scope> {
    jobs: &'scope Jobs,
    /// Invariant in both lifetimes, as in [`std::thread::Scope`], so that neither can shrink.
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

/// Jobs that are waited for when this is dropped.
#[derive(Default)]
pub(crate) struct Jobs(RefCell<Vec<(Arc<Runtime>, JobId)>>);

impl<'scope, 'env> Scope<'scope, 'env> {
    /// Like [`Communicator::start`] on `comm`.
    pub fn start<T, I, O, R>(
        &'scope self,
        comm: &Communicator,
        call: Call<T, I, O, R>,
    ) -> Result<Request<'scope, Buffers<I, O>>>
    where
        T: Element,
        I: Input<T> + 'scope,
        O: Output<T> + 'scope,
        R: Operation<T> + Send + 'scope,
    {
        // SAFETY: what the call borrows outlives the scope, which waits for the job.
        let request = unsafe { comm.start_borrowing(call)? };
        self.jobs.add(comm.runtime(), request.job);
        Ok(request)
    }

    /// Like [`Communicator::persistent`] on `comm`.
    pub fn persistent<T, I, O, R>(
        &'scope self,
        comm: &'scope Communicator,
        call: Call<T, I, O, R>,
    ) -> Result<Persistent<'scope, T, I, O, R>>
    where
        T: Element,
        I: Input<T> + 'scope,
        O: Output<T> + 'scope,
        R: Operation<T> + Send + 'scope,
    {
        Persistent::new(comm, call, Some(self.jobs))
    }
}

impl<'env> Scope<'_, 'env> {
    pub(crate) fn run<R>(body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R) -> R {
        let jobs = Jobs::default();
        body(&Scope { jobs: &jobs, lifetimes: PhantomData })
    }
}

impl Jobs {
    pub fn add(&self, runtime: &Arc<Runtime>, job: JobId) {
        let mut jobs = self.0.borrow_mut();
        if jobs.len() == jobs.capacity() {
            jobs.retain(|(runtime, job)| !runtime.driver.engine().is_done(*job));
        }
        jobs.push((runtime.clone(), job));
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        for (runtime, job) in self.0.take() {
            runtime.driver.wait(|engine| engine.is_done(job));
        }
    }
}
