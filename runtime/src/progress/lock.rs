//! Who may use the engine: one thread with no lock, or any thread with one.

use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Engine;
use crate::{Error, Result};

const REENTERED: &str = "collsel: a reduction's closure must not call collsel";

thread_local! {
    /// Whether this thread holds an engine that threads share. Its address names the thread.
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// An engine, behind a mutex only if threads were declared.
pub struct Lock<C> {
    engine: UnsafeCell<Engine>,
    kept: UnsafeCell<C>,
    access: Access,
    is_held: Cell<bool>,
    /// Set once the job has been aborted, which only a job of threads survives.
    failed: Cell<bool>,
}

/// Which threads make calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Callers {
    #[default]
    One,
    /// Any, and the program sees to it that they take turns.
    Serialized,
    Concurrent,
}

enum Access {
    Unchecked,
    Thread(usize),
    Shared(Mutex<()>),
}

// SAFETY: the cells are reached only through `acquire`, by one thread at a time.
unsafe impl<C: Send> Sync for Lock<C> {}

/// The use of the engine. A panic while it is held ends the job, because buffers that are in
/// flight are about to be freed and other ranks would wait for ever.
pub struct Guard<'a, C> {
    lock: &'a Lock<C>,
    _turn: Option<Turn<'a>>,
}

/// One thread's turn at an engine that threads share. Taking and ending it are calls, which keeps
/// the guard of any other engine small enough to inline.
struct Turn<'a>(ManuallyDrop<MutexGuard<'a, ()>>);

impl<C> Lock<C> {
    pub fn new(engine: Engine, kept: C, callers: Callers) -> Self {
        let access = match callers {
            Callers::One => Access::Thread(this_thread()),
            Callers::Serialized => Access::Unchecked,
            Callers::Concurrent => Access::Shared(Mutex::new(())),
        };
        Self {
            engine: engine.into(),
            kept: kept.into(),
            access,
            is_held: false.into(),
            failed: false.into(),
        }
    }

    #[inline(always)]
    pub fn acquire(&self) -> Result<Guard<'_, C>> {
        // Only the arms that need to name the thread do: in a shared library that costs a call.
        let turn = match &self.access {
            Access::Unchecked => None,
            Access::Thread(owner) if *owner == this_thread() => None,
            Access::Thread(_) => {
                return Err(Error::Undeclared {
                    what: "a call from another thread",
                    option: "threads",
                });
            }
            Access::Shared(mutex) => Some(Turn::take(mutex)),
        };
        assert!(!self.is_held.replace(true), "{REENTERED}");
        let guard = Guard { lock: self, _turn: turn };
        assert!(!self.failed.get() || std::thread::panicking(), "collsel: the job has failed");
        Ok(guard)
    }
}

impl<'a> Turn<'a> {
    #[inline(never)]
    fn take(mutex: &'a Mutex<()>) -> Self {
        assert!(!INSIDE.replace(true), "{REENTERED}");
        Self(ManuallyDrop::new(mutex.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl Drop for Turn<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        INSIDE.set(false);
        // SAFETY: it is not used again.
        unsafe { ManuallyDrop::drop(&mut self.0) };
    }
}

#[inline]
fn this_thread() -> usize {
    INSIDE.with(|inside| inside.as_ptr().addr())
}

impl<C> Guard<'_, C> {
    /// The engine, and what else is under its lock.
    #[inline(always)]
    pub fn split(&mut self) -> (&mut Engine, &mut C) {
        // SAFETY: there is one guard at a time: see `acquire`.
        unsafe { (&mut *self.lock.engine.get(), &mut *self.lock.kept.get()) }
    }

    #[cold]
    fn fail(&mut self) {
        if !self.lock.failed.replace(true) {
            self.abort();
        }
    }
}

impl<C> Deref for Guard<'_, C> {
    type Target = Engine;

    #[inline]
    fn deref(&self) -> &Engine {
        // SAFETY: there is one guard at a time: see `acquire`.
        unsafe { &*self.lock.engine.get() }
    }
}

impl<C> DerefMut for Guard<'_, C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Engine {
        // SAFETY: as above.
        unsafe { &mut *self.lock.engine.get() }
    }
}

impl<C> Drop for Guard<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.fail();
        }
        self.lock.is_held.set(false);
    }
}
