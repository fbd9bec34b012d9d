//! A buffer that the other ranks of the node can read where it lies.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::Element;
use crate::transport::shm::Allocation;

/// A slice in the node's shared memory, from [`allocate`](crate::Communicator::allocate).
///
/// Collectives take it, or any part of it, like other slices. What they send out of it is copied or
/// reduced by the receiver straight from here. Other ranks never write to it, and read it only
/// during a call that it was passed to.
///
/// Dropping it is not collective and frees its memory at once. It may outlive its communicator.
pub struct SharedBuffer<T>(Memory<T>);

enum Memory<T> {
    Shared { allocation: Allocation, len: usize, elements: PhantomData<T> },
    Ordinary(Box<[T]>),
}

impl<T> SharedBuffer<T> {
    /// Whether it is in shared memory. If not, it works like a vector.
    pub fn is_shared(&self) -> bool {
        matches!(self.0, Memory::Shared { .. })
    }
}

impl<T: Element> SharedBuffer<T> {
    /// # Safety
    /// The `allocation` has room for `len` elements.
    pub(crate) unsafe fn shared(allocation: Allocation, len: usize) -> Self {
        const { assert!(align_of::<T>() <= 4096, "a shared buffer is aligned only to a page") };
        Self(Memory::Shared { allocation, len, elements: PhantomData })
    }

    pub(crate) fn ordinary(len: usize) -> Self {
        Self(Memory::Ordinary(vec![T::zeroed(); len].into()))
    }
}

impl<T> Deref for SharedBuffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            // SAFETY: it is aligned, holds `len` elements for which any bytes are valid, and
            // is written only through this buffer.
            Memory::Shared { allocation, len, .. } => unsafe {
                std::slice::from_raw_parts(allocation.start().cast(), *len)
            },
            Memory::Ordinary(elements) => elements,
        }
    }
}

impl<T> DerefMut for SharedBuffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            // SAFETY: as above, and peers read it only while a call borrows or owns it.
            Memory::Shared { allocation, len, .. } => unsafe {
                std::slice::from_raw_parts_mut(allocation.start().cast(), *len)
            },
            Memory::Ordinary(elements) => elements,
        }
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for SharedBuffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}
