//! The buffers of a reduce-scatter. An algorithm's input and output never overlap.

use crate::prelude::*;

/// Runs `algorithm` for a call whose result replaces the start of its vector. Programs count on
/// the rest staying as it was, so the vector is only read until the result is complete.
pub(crate) fn in_place(b: &mut Builder, call: Call, algorithm: impl FnOnce(&mut Builder, Call)) {
    if b.size() > 1 {
        let result = b.scratch(call.output.bytes);
        algorithm(b, Call { output: result, ..call });
        deliver(b, result, call.output);
    }
}

/// Ends the round, and moves `result` to `output`.
pub(super) fn deliver(b: &mut Builder, result: Span, output: Span) {
    b.wait();
    b.copy(result, output);
}

/// Like [`combine`] for an `own` that is not in flight, which two members can reduce in place.
pub(super) fn reduce_from_others(b: &mut Builder, own: Span, into: Span) {
    if b.size() == 2 {
        b.recv_reduce(b.after(1), own, into);
        b.wait();
    } else {
        combine(b, own, into);
    }
}
