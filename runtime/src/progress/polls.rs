//! Functions that users have the runtime call while it waits.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use collsel_system::locked;

type Function = Mutex<Option<Box<dyn FnMut() -> ControlFlow<()> + Send>>>;

thread_local! {
    static POLLING: Cell<bool> = const { Cell::new(false) };
}

/// Keeps a function registered by [`Communicator::poll_with`](crate::Communicator::poll_with).
#[must_use = "dropping it removes the function"]
pub struct Poller {
    _function: Arc<Function>,
}

/// A runtime's poll functions. They run with the engine released, so they may use it.
#[derive(Default)]
pub struct Polls {
    functions: Mutex<Vec<Weak<Function>>>,
    count: AtomicUsize,
}

impl Polls {
    pub fn register(&self, function: impl FnMut() -> ControlFlow<()> + Send + 'static) -> Poller {
        let function: Arc<Function> = Arc::new(Mutex::new(Some(Box::new(function))));
        self.functions().push(Arc::downgrade(&function));
        self.count.fetch_add(1, Relaxed);
        Poller { _function: function }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count.load(Relaxed) == 0
    }

    /// Calls each function once, unless this thread is inside one already.
    pub fn run(&self) {
        struct Reset;
        impl Drop for Reset {
            fn drop(&mut self) {
                POLLING.set(false);
            }
        }

        if self.is_empty() || POLLING.replace(true) {
            return;
        }
        let _reset = Reset;
        let functions = self.functions().clone();
        for registered in functions {
            if registered.upgrade().is_none_or(|function| has_finished(&function)) {
                let mut functions = self.functions();
                if let Some(index) = functions.iter().position(|other| other.ptr_eq(&registered)) {
                    functions.remove(index);
                    self.count.fetch_sub(1, Relaxed);
                }
            }
        }
    }

    fn functions(&self) -> MutexGuard<'_, Vec<Weak<Function>>> {
        locked(&self.functions)
    }
}

/// Calls `function`, unless another thread is doing so.
fn has_finished(function: &Function) -> bool {
    let Ok(mut function) = function.try_lock() else { return false };
    function.take_if(|function| function().is_break());
    function.is_none()
}
