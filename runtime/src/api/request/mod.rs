//! Calls in flight.

mod held;
mod persistent;
mod scope;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

pub(crate) use held::Held;
pub use persistent::Persistent;
pub use scope::Scope;

use crate::operation::Runtime;
use crate::progress::JobId;

/// A call in flight, which yields an `R` when it is done.
///
/// It holds the call's buffers, so nothing else can touch them meanwhile. Dropping it waits;
/// forgetting it leaks the buffers, and the call still completes. As a [`Future`] it is woken when
/// the call ends if there is a `progress_thread`. Otherwise it asks to be polled again at once, because
/// polling is what moves it.
#[must_use = "dropping a request waits for it"]
pub struct Request<'a, R> {
    runtime: Arc<Runtime>,
    job: JobId,
    finish: Option<Box<dyn FnOnce() -> R + Send + 'a>>,
}

impl<'a, R> Request<'a, R> {
    /// Moves everything in flight as far as it goes without waiting, and says whether this is
    /// done, so that [`wait`](Self::wait) would return at once.
    pub fn test(&self) -> bool {
        self.runtime.driver.test(|engine| engine.is_done(self.job))
    }

    /// Waits for the call, and gives back its buffers or its result.
    pub fn wait(mut self) -> R {
        self.runtime.driver.wait(|engine| engine.is_done(self.job));
        self.finish()
    }

    /// A request for `job`. `finish` is called or dropped only after the job is done.
    pub(crate) fn new(
        runtime: Arc<Runtime>,
        job: JobId,
        finish: impl FnOnce() -> R + Send + 'a,
    ) -> Self {
        Self { runtime, job, finish: Some(Box::new(finish)) }
    }

    fn finish(&mut self) -> R {
        self.finish.take().expect("a request was polled after it was done")()
    }
}

/// Waits for all `requests`, and gives their results in the same order.
pub fn wait_all<'a, R>(requests: impl IntoIterator<Item = Request<'a, R>>) -> Vec<R> {
    let started: Vec<_> = requests.into_iter().collect();
    started.into_iter().map(Request::wait).collect()
}

/// Waits for any of `requests`, removes it, and gives its index and result; `None` if there are
/// none.
///
/// # Panics
/// If the requests' communicators do not all derive from the same one.
pub fn wait_any<R>(requests: &mut Vec<Request<'_, R>>) -> Option<(usize, R)> {
    let runtime = &requests.first()?.runtime;
    let related = requests.iter().all(|request| Arc::ptr_eq(&request.runtime, runtime));
    assert!(related, "`wait_any` needs communicators that derive from the same one");
    let mut done = None;
    runtime.driver.wait(|engine| {
        done = requests.iter().position(|request| engine.is_done(request.job));
        done.is_some()
    });
    done.map(|index| (index, requests.remove(index).finish()))
}

impl<R> Future for Request<'_, R> {
    type Output = R;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<R> {
        if self.test() {
            return Poll::Ready(self.finish());
        }
        self.runtime.driver.wake_after(self.job, context.waker());
        Poll::Pending
    }
}

impl<R> Drop for Request<'_, R> {
    fn drop(&mut self) {
        if self.finish.is_some() {
            self.runtime.driver.wait(|engine| engine.is_done(self.job));
            if !std::thread::panicking() {
                self.finish();
            }
        }
    }
}
