//! Heap storage for a call whose buffers are in flight.

use std::ptr::NonNull;

/// Like a box, except that moving it makes no claim of unique access, which would invalidate the
/// engine's pointers into the value.
pub struct Held<T>(NonNull<T>);

// SAFETY: it owns its value, as a box does.
unsafe impl<T: Send> Send for Held<T> {}

impl<T> Held<T> {
    pub fn new(value: T) -> Self {
        Self(NonNull::from(Box::leak(Box::new(value))))
    }

    /// The value. This invalidates pointers into it, so nothing may be in flight.
    pub fn get(&mut self) -> &mut T {
        // SAFETY: the allocation is live, and `self` is borrowed uniquely.
        unsafe { self.0.as_mut() }
    }

    pub fn into_inner(self) -> T {
        let this = std::mem::ManuallyDrop::new(self);
        // SAFETY: the pointer came from a box, and `drop` will not run.
        *unsafe { Box::from_raw(this.0.as_ptr()) }
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        // SAFETY: the pointer came from a box, and is not used again.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
