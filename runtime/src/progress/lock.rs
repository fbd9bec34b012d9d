//! Who may use the engine: one thread with no lock, or any thread with one.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use collsel_system::locked;

use super::Engine;
use crate::{Error, Result};

const REENTERED: &str = "collsel: a reduction's closure must not call collsel";

thread_local! {
    /// Whether this thread holds an engine that threads share. Its address names the thread.
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// An engine, behind a mutex only if threads were declared or there is a progress thread.
pub struct Lock<C> {
    engine: UnsafeCell<Engine>,
    kept: UnsafeCell<C>,
    access: Access,
    state: Cell<State>,
    /// Where threads share the engine, the turn of the one that holds it. It is kept here so that
    /// a guard is one word.
    turn: Cell<Option<MutexGuard<'static, ()>>>,
    /// How many threads wait for a turn.
    queued: AtomicUsize,
    /// Whether a thread that cannot wait has tried for this turn.
    was_tried: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Free,
    Held,
    /// The job has been aborted, which only a job of threads survives.
    Failed,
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

#[repr(u8)]
enum Access {
    Unchecked,
    Thread(usize),
    /// By any thread, or else by this one and the progress thread.
    Shared(Mutex<()>, Option<usize>),
}

// SAFETY: the cells are reached only through `acquire`, by one thread at a time.
unsafe impl<C: Send> Sync for Lock<C> {}
// SAFETY: there is a turn only while a guard borrows the lock.
unsafe impl<C: Send> Send for Lock<C> {}

/// The use of the engine. A panic while it is held ends the job, because buffers that are in
/// flight are about to be freed and other ranks would wait for ever.
pub struct Guard<'a, C> {
    lock: &'a Lock<C>,
    /// A turn ends on the thread that took it.
    _thread: PhantomData<MutexGuard<'a, ()>>,
}

impl<C> Lock<C> {
    pub fn new(engine: Engine, kept: C, callers: Callers) -> Self {
        let access = match (callers, engine.helper.is_some()) {
            (Callers::One, false) => Access::Thread(this_thread()),
            (Callers::One, true) => Access::Shared(Mutex::new(()), Some(this_thread())),
            (Callers::Serialized, false) => Access::Unchecked,
            _ => Access::Shared(Mutex::new(()), None),
        };
        Self {
            engine: engine.into(),
            kept: kept.into(),
            access,
            state: State::Free.into(),
            turn: None.into(),
            queued: 0.into(),
            was_tried: false.into(),
        }
    }

    #[inline(always)]
    pub fn acquire(&self) -> Result<Guard<'_, C>> {
        // Only the arms that need to name the thread do: in a shared library that costs a call.
        match &self.access {
            Access::Unchecked => {}
            Access::Thread(owner) if *owner == this_thread() => {}
            Access::Shared(mutex, owner) if owner.is_none_or(|it| it == this_thread()) => {
                self.take_turn(mutex)
            }
            Access::Thread(_) | Access::Shared(..) => {
                return Err(Error::Undeclared {
                    what: "a call from another thread",
                    option: "threads",
                });
            }
        }
        match self.state.get() {
            State::Free => self.state.set(State::Held),
            _ => self.refuse_unless_unwinding(),
        }
        Ok(Guard { lock: self, _thread: PhantomData })
    }

    /// The same, unless it is in use or this thread may not use it.
    #[inline]
    pub fn try_acquire(&self) -> Option<Guard<'_, C>> {
        match &self.access {
            Access::Unchecked => {}
            Access::Thread(owner) => (*owner == this_thread()).then_some(())?,
            Access::Shared(..) if INSIDE.get() => return None,
            Access::Shared(mutex, _) => {
                // SAFETY: as in `take_turn`.
                let turn = unsafe { &*std::ptr::from_ref(mutex) }.try_lock().ok();
                self.was_tried.store(turn.is_none(), Relaxed);
                self.turn.set(Some(turn?));
                INSIDE.set(true);
            }
        }
        if self.state.get() != State::Free {
            self.end_turn();
            return None;
        }
        self.state.set(State::Held);
        Some(Guard { lock: self, _thread: PhantomData })
    }

    /// Whether another thread waits for it.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.queued.load(Relaxed) > 0 || self.was_tried.load(Relaxed)
    }

    #[inline(never)]
    fn take_turn(&self, mutex: &Mutex<()>) {
        assert!(!INSIDE.replace(true), "{REENTERED}");
        // SAFETY: the mutex is this lock's, and the guard that borrows the lock ends the turn.
        let mutex = unsafe { &*std::ptr::from_ref(mutex) };
        let turn = mutex.try_lock().ok().unwrap_or_else(|| {
            self.queued.fetch_add(1, Relaxed);
            let turn = locked(mutex);
            self.queued.fetch_sub(1, Relaxed);
            turn
        });
        self.was_tried.store(false, Relaxed);
        self.turn.set(Some(turn));
    }

    #[cold]
    fn refuse_unless_unwinding(&self) {
        assert!(self.state.get() == State::Failed, "{REENTERED}");
        if !std::thread::panicking() {
            self.end_turn();
            panic!("collsel: the job has failed");
        }
    }

    #[inline(always)]
    fn release(&self) {
        if std::thread::panicking() {
            self.fail();
        } else {
            self.state.set(State::Free);
        }
        if let Access::Shared(..) = self.access {
            self.end_turn();
        }
    }

    #[cold]
    fn fail(&self) {
        if self.state.replace(State::Failed) != State::Failed {
            // SAFETY: the guard that is being dropped is the only one.
            unsafe { (*self.engine.get()).abort() };
        }
    }

    #[inline(never)]
    fn end_turn(&self) {
        self.turn.take().into_iter().for_each(|_turn| INSIDE.set(false));
    }
}

#[inline]
fn this_thread() -> usize {
    INSIDE.with(|inside| inside.as_ptr().addr())
}

impl<C> Guard<'_, C> {
    /// The same as dropping it, which the compiler does not always inline.
    #[inline(always)]
    pub fn release(self) {
        std::mem::ManuallyDrop::new(self).lock.release();
    }

    /// The engine, and what else is under its lock.
    #[inline(always)]
    pub fn split(&mut self) -> (&mut Engine, &mut C) {
        // SAFETY: there is one guard at a time: see `acquire`.
        unsafe { (&mut *self.lock.engine.get(), &mut *self.lock.kept.get()) }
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
        self.lock.release();
    }
}
