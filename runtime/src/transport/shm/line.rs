//! The cache line that rings, pools and flags are made of.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering};

pub use crate::cache_lines::LINE_BYTES;

/// The size of a line's leading word.
pub const WORD_BYTES: usize = 8;

/// An atomic word with room for a payload behind it.
#[repr(C, align(64))]
pub struct Line {
    word: AtomicU64,
    payload: UnsafeCell<[MaybeUninit<u8>; LINE_BYTES - WORD_BYTES]>,
}

// SAFETY: the payload is touched only by the side that the word's protocol gives it to.
unsafe impl Sync for Line {}

/// An atomic word. The protocols are written against this so that tests can model-check them.
pub trait Word: 'static {
    fn load(&self, order: Ordering) -> u64;
    fn store(&self, value: u64, order: Ordering);
    /// Replaces `old` by `new`, acquiring and releasing, and says whether `old` was there.
    fn replace(&self, old: u64, new: u64) -> bool;
}

impl Line {
    #[inline(always)]
    fn word(&self) -> &AtomicU64 {
        #[cfg(debug_assertions)]
        super::touched::note(std::ptr::from_ref(self).addr());
        &self.word
    }

    /// Advances the word, as a counter that orders nothing, and returns what it was.
    pub fn take(&self, amount: usize) -> usize {
        self.word().fetch_add(amount as u64, Ordering::Relaxed) as usize
    }
}

impl Word for Line {
    #[inline]
    fn load(&self, order: Ordering) -> u64 {
        self.word().load(order)
    }

    #[inline]
    fn store(&self, value: u64, order: Ordering) {
        self.word().store(value, order);
    }

    #[inline]
    fn replace(&self, old: u64, new: u64) -> bool {
        self.word().compare_exchange(old, new, Ordering::AcqRel, Ordering::Relaxed).is_ok()
    }
}
