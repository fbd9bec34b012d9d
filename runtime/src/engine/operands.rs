//! What a call works on, with its types erased.

use crate::op::Reduction;

/// One rank's buffers and operation. A buffer that the call does not use may be anything.
#[derive(Clone, Copy)]
pub struct Operands {
    pub input: *const u8,
    pub output: *mut u8,
    pub reduction: Reduction,
}
