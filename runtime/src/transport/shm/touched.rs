//! Counts the shared cache lines that a thread touches, in builds with debug assertions.
//!
//! It sees every line that is polled or that steers: headers, receipts, flags and the pools' words.
//! The lines of a payload follow one of those, and their number depends on its length alone.

use std::cell::RefCell;
use std::collections::BTreeSet;

thread_local! {
    /// The addresses so far, while a count is under way.
    static LINES: RefCell<Option<BTreeSet<usize>>> = const { RefCell::new(None) };
}

/// How many distinct lines of shared memory this thread reads or writes in `body`, payloads aside.
pub fn lines_touched(body: impl FnOnce()) -> usize {
    LINES.set(Some(BTreeSet::new()));
    body();
    LINES.take().expect("counts do not nest").len()
}

/// Notes an access to the line at `address`.
pub fn note(address: usize) {
    // A thread that has begun to exit may still make calls, but counts none.
    let _ = LINES.try_with(|lines| lines.borrow_mut().as_mut().map(|lines| lines.insert(address)));
}
