//! The buffers of a reduce-scatter. In place, the result replaces the start of the vector.

use crate::prelude::*;

/// Room for partial results of the whole vector: in place, the vector itself.
pub(super) fn workspace(b: &mut Builder, call: Call) -> Span {
    if call.input.meets(call.output) { call.input } else { b.scratch(call.input.bytes) }
}

/// Ends the round, and moves `result` to `output`, which it may overlap.
pub(super) fn deliver(b: &mut Builder, mut result: Span, output: Span) {
    b.wait();
    if result != output && result.meets(output) {
        let spare = b.scratch(result.bytes);
        b.copy(std::mem::replace(&mut result, spare), spare);
    }
    b.copy(result, output);
}
